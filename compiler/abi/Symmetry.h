// The rotational periods across which an operator's `dS` terms are right.

#ifndef NEKC_ABI_SYMMETRY_H
#define NEKC_ABI_SYMMETRY_H

#include "program/Program.h"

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

#endif // NEKC_ABI_SYMMETRY_H
