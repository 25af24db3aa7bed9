// The meshes on which `nekc bench` times an operator.

#ifndef NEKC_BENCH_DOMAINS_H
#define NEKC_BENCH_DOMAINS_H

#include "bench/Bench.h"
#include "harness/Session.h"

namespace nekc::harness {

/// Maps have 32-bit entries, and a grid may come out larger than was asked.
inline constexpr double kMaxDofs = 1e9;

/// For the module's operator with this index.
llvm::Expected<Domain> makeDomain(const LoadedModule &module, size_t index,
                                  const BenchOptions &options);

} // namespace nekc::harness

#endif // NEKC_BENCH_DOMAINS_H
