// The processors of one compilation, and what each is to get.

#ifndef NEKC_DRIVER_TARGETS_H
#define NEKC_DRIVER_TARGETS_H

#include "backend/cpu/Cpu.h"
#include "driver/Options.h"
#include "driver/Pipeline.h"

namespace nekc {

struct Targets {
  /// As from `findCpus`. The first runs the geometry's kernels, even if the
  /// operators are only for CUDA.
  std::vector<Cpu> cpus;
  /// Oldest first; none without the target `cuda`.
  std::vector<Gpu> gpus;
};

llvm::Expected<Targets> findTargets(const CompileOptions &options);

/// Whether the output is one GPU's code, with nothing for the CPU.
bool emitsOneGpu(const CompileOptions &options);

struct KernelChoices {
  Choices choices;
  /// For `explain`: those that came from a tuning file. Empty without an entry.
  std::string note;
};

/// The kernels for one processor, and their passes.
struct Variant {
  PipelineOptions pipeline;
  /// The CPU's name, or those of all the GPUs, which share their schedules.
  std::string processor;
  bool hasOperators = true;
  bool hasGeometry = false;
  /// Ends the symbols of operators' kernels, where there are several CPUs.
  std::string suffix = {};
  /// By the indices of operator and block, for all the parts there.
  std::map<std::pair<int, int>, KernelChoices> choices = {};
};

/// One for each CPU and then each GPU; or only the one that the output shows,
/// which is the first of its kind.
std::vector<Variant> chooseVariants(const CompileOptions &options,
                                    const Targets &targets);

} // namespace nekc

#endif // NEKC_DRIVER_TARGETS_H
