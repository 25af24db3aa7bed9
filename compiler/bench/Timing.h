// Times one operator of a module through libnek.

#ifndef NEKC_BENCH_TIMING_H
#define NEKC_BENCH_TIMING_H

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

struct TimingOptions {
  /// The seconds for which to repeat the call.
  double budget = 0;
  int threads = 1;
  /// Times `nek_csr_values`, and not `nek_apply`.
  bool csr = false;
};

struct Timing {
  /// Of one call, at best.
  double seconds = 0;
  /// Of the setters, and of what the first call does besides the others' work.
  double setupSeconds = 0;
  /// The part of that in which libnek builds maps.
  double mapSeconds = 0;
  /// The sizes of the continuous spaces.
  std::map<int64_t, int64_t> uniqueDofs = {};
  /// Of the compressed rows.
  int64_t nonzeros = 0;
};

Timing timeOperator(const nek_module &module, const char *device,
                    const nek_operator &op, const Domain &domain,
                    const TimingOptions &options);

} // namespace nekc::harness

#endif // NEKC_BENCH_TIMING_H
