// Times one operator of a module through libnek.

#ifndef NEKC_HARNESS_TIMING_H
#define NEKC_HARNESS_TIMING_H

#include "harness/Session.h"

#include <set>

namespace nekc::harness {

/// The inputs, outputs and fields that the operator's kernels take.
std::set<int64_t> usedFunctions(const nek_operator &op);

/// The functions whose values count as the operator's DoFs: the first of its
/// inputs, outputs and fields to include one in a declared space, or failing
/// that, one in `points`.
std::vector<int64_t> countedFunctions(const nek_module &module,
                                      const nek_operator &op);

struct Timing {
  /// Of one `nek_apply`, at best.
  double seconds = 0;
  /// Of the setters, and of what the first `nek_apply` does besides applying.
  double setupSeconds = 0;
};

Timing timeOperator(const nek_module &module, const char *device,
                    const nek_operator &op, const Domain &domain,
                    double budget);

} // namespace nekc::harness

#endif // NEKC_HARNESS_TIMING_H
