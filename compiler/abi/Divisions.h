// Where a kernel needs det J not to vanish.

#ifndef NEKC_ABI_DIVISIONS_H
#define NEKC_ABI_DIVISIONS_H

#include "nek_module.h"
#include "program/Program.h"

namespace nekc {

nek_division divisionOf(const Program &program, const Operator::Part &part);

} // namespace nekc

#endif // NEKC_ABI_DIVISIONS_H
