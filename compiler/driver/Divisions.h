// Where a kernel needs det J not to vanish.

#ifndef NEKC_DRIVER_DIVISIONS_H
#define NEKC_DRIVER_DIVISIONS_H

#include "frontend/Program.h"
#include "nek_module.h"

namespace nekc {

nek_division divisionOf(const Program &program, const Operator::Part &part);

} // namespace nekc

#endif // NEKC_DRIVER_DIVISIONS_H
