// The rotational periods across which an operator's `dS` terms are right.

#ifndef NEKC_DRIVER_SYMMETRY_H
#define NEKC_DRIVER_SYMMETRY_H

#include "frontend/Program.h"

#include <set>

namespace nekc {

struct Symmetries {
  /// By operator, as `nek_operator::rotations`.
  std::vector<int64_t> rotations;
  /// The exchanges with `nek_exchange::is_position`.
  std::set<size_t> positions;
};

Symmetries findSymmetries(const Program &program);

} // namespace nekc

#endif // NEKC_DRIVER_SYMMETRY_H
