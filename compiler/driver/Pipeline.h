// The passes from NektarIR to the LLVM dialect, in order.

#ifndef NEKC_DRIVER_PIPELINE_H
#define NEKC_DRIVER_PIPELINE_H

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Pass/PassManager.h"

#include <optional>
#include <string>

namespace nekc {

/// The levels at which the pipeline can stop, from the top.
enum class Level : uint8_t { Forms, Blocks, Elements, Sweeps, Loops, LLVM };

/// What all the architectures of one fatbin have in common, so that they get
/// the same schedules; and the one to convert for.
struct GpuOptions {
  /// auto, element, line or dense.
  std::string schedule = "auto";
  /// 0 leaves it to the cost model.
  int elementsPerBlock = 0;
  /// The most that a thread block can ask for.
  int sharedBytes = 48 * 1024;
  bool hasFp64TensorCores = false;
  /// 90 for sm_90.
  int architecture = 80;
};

struct PipelineOptions {
  /// With it the kernels are for CUDA; they must be apply and set-up kernels.
  std::optional<GpuOptions> gpu;
  /// Whether apply kernels compute in f32. All arguments of apply and set-up
  /// kernels but the coordinates are then f32.
  bool singlePrecision = false;
  /// False gives the plain lowering: one element at a time, loops over tables.
  bool optimize = true;
  /// Elements per SIMD batch.
  int width = 1;
  /// Whether the CPU's multiply-adds read whole vectors from memory, only.
  bool wideFactors = false;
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
