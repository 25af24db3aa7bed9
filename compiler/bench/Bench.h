// `nekc bench`: throughput on a CPU or GPU, against the roofline.

#ifndef NEKC_BENCH_BENCH_H
#define NEKC_BENCH_BENCH_H

#include "driver/Options.h"

#include "llvm/Support/Error.h"

namespace nekc::harness {

struct BenchOptions {
  /// The size to come close to.
  double dofs = 1e6;
  /// Of each block, in place of `dofs`.
  std::optional<int64_t> elements;
  /// How long to repeat each operator.
  double seconds = 0.4;
  /// A file of points and cells, in place of a size.
  std::optional<std::string> meshPath;
  /// A conforming grid with a continuous numbering, in place of loose elements.
  bool mapped = false;
  int threads = 1;
  /// Assembles `matrix` operators in compressed rows.
  bool csr = false;
  /// Times calls on a few small sizes, in place of one large one.
  bool calls = false;
  bool roofline = true;
  bool json = false;
};

struct LoadedModule;

llvm::Error validate(const BenchOptions &bench);

/// The seconds of one application of an operator, as `bench` would measure
/// them.
llvm::Expected<double> timeApply(const LoadedModule &module, Target target,
                                 size_t index, const BenchOptions &bench);

llvm::Error bench(const CompileOptions &options, const BenchOptions &bench,
                  llvm::raw_ostream &out, llvm::raw_ostream &diagnostics);

} // namespace nekc::harness

#endif // NEKC_BENCH_BENCH_H
