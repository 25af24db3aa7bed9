// The processors of one compilation, and the pipeline for each.

#ifndef NEKC_DRIVER_TARGETS_H
#define NEKC_DRIVER_TARGETS_H

#include "driver/Cpu.h"
#include "driver/Options.h"

namespace nekc {

struct PipelineOptions;

struct Targets {
  /// Runs the geometry's kernels, even if the operators are only for CUDA.
  Cpu cpu;
  /// Oldest first; none without the target `cuda`.
  std::vector<Gpu> gpus;
};

llvm::Expected<Targets> findTargets(const CompileOptions &options);

/// Whether the output is one GPU's code, with nothing for the CPU.
bool emitsOneGpu(const CompileOptions &options);

/// The CPU's pipeline and then each GPU's; or only the one that the output
/// shows, which among GPUs is the oldest.
std::vector<PipelineOptions> choosePipelines(const CompileOptions &options,
                                             const Targets &targets);

} // namespace nekc

#endif // NEKC_DRIVER_TARGETS_H
