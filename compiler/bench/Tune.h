// `nekc tune`: times the alternatives, and records the fastest.

#ifndef NEKC_BENCH_TUNE_H
#define NEKC_BENCH_TUNE_H

#include "bench/Bench.h"

namespace nekc::harness {

/// `path` is the tuning file to add to; by default, the input's stem and
/// .tuning.json. Progress goes to `diagnostics`, and the results to `out`.
llvm::Error tune(const CompileOptions &options, const BenchOptions &bench,
                 const std::optional<std::string> &path, llvm::raw_ostream &out,
                 llvm::raw_ostream &diagnostics);

} // namespace nekc::harness

#endif // NEKC_BENCH_TUNE_H
