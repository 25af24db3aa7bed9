// The passes from NektarIR to the LLVM dialect, in order.

#ifndef NEKC_DRIVER_PIPELINE_H
#define NEKC_DRIVER_PIPELINE_H

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Pass/PassManager.h"

#include <string>

namespace nekc {

/// The levels at which the pipeline can stop, from the top.
enum class Level : uint8_t { Forms, Blocks, Elements, Sweeps, Loops, LLVM };

struct PipelineOptions {
  /// False gives the plain lowering: one element at a time, loops over tables.
  bool optimize = true;
  /// Elements per SIMD batch.
  int width = 1;
  /// auto, points or modes.
  std::string algorithm = "auto";
  /// auto, recompute, written or coefficients.
  std::string cut = "auto";
};

/// All dialects and translations that the pipeline needs.
void registerDialects(mlir::DialectRegistry &registry);

/// Makes every pass of the pipeline known by name.
void registerPasses();

void buildPipeline(mlir::OpPassManager &passes, const PipelineOptions &options,
                   Level last = Level::LLVM);

} // namespace nekc

#endif // NEKC_DRIVER_PIPELINE_H
