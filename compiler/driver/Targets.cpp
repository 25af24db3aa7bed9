// The processors of one compilation, and what each is to get.

#include "driver/Targets.h"

#include "abi/Abi.h"

#include "llvm/ADT/StringExtras.h"

using llvm::createStringError;
using llvm::Error;

namespace nekc {

llvm::Expected<Targets> findTargets(const CompileOptions &options) {
  if (!options.forCuda && isGpuCode(options.emit))
    return createStringError("--emit " + describe(options.emit).name +
                             " needs --target cuda");
  if (options.forCpu && options.forCuda && options.passPipeline)
    return createStringError("--pass-pipeline needs a single --target, since "
                             "the passes of the two differ");

  Targets targets;
  // A module for a GPU is mostly run elsewhere, and does little on its CPU.
  const llvm::StringRef usual = options.forCpu ? "native" : baselineCpuName();
  if (Error error =
          findCpus(options.cpu.value_or(usual.str())).moveInto(targets.cpus))
    return error;
  if (!options.forCpu)
    targets.cpus.resize(1);
  if (targets.cpus.size() > 1 && options.passPipeline)
    return createStringError("--pass-pipeline needs a single --cpu, since the "
                             "passes of several differ");
  if (Error error = findGpus(options.cuda.architectures).moveInto(targets.gpus))
    return error;
  if (!options.forCuda)
    targets.gpus.clear();
  return targets;
}

bool emitsOneGpu(const CompileOptions &options) {
  return options.emit == Emit::Ptx ||
         (!options.forCpu && options.emit <= Emit::LLVM);
}

/// For the flags that are also options of passes, and can select passes.
template <typename Value>
static void takeFlag(const CompileOptions &options, const std::string &knob,
                     Value &option) {
  auto given = options.choices.find(knob);
  if (given == options.choices.end() || given->second == kAuto)
    return;
  if constexpr (std::is_integral_v<Value>)
    llvm::to_integer(given->second, option, 10);
  else
    option = given->second;
}

/// The least of these GPUs and of those between them, which run their code too.
static int leastSharedKiB(llvm::ArrayRef<Gpu> gpus) {
  int least = gpus.front().sharedKiB;
  for (const Gpu &gpu : knownGpus())
    if (gpu.number > gpus.front().number && gpu.number <= gpus.back().number)
      least = std::min(least, gpu.sharedKiB);
  return least;
}

static GpuOptions commonGround(const CompileOptions &options,
                               llvm::ArrayRef<Gpu> gpus) {
  GpuOptions common;
  takeFlag(options, "gpu-schedule", common.schedule);
  takeFlag(options, "gpu-elements", common.elementsPerBlock);
  common.sharedBytes = 1024 * leastSharedKiB(gpus);
  common.hasFp64TensorCores =
      std::ranges::all_of(gpus, &Gpu::hasFp64TensorCores);
  return common;
}

std::vector<Variant> chooseVariants(const CompileOptions &options,
                                    const Targets &targets) {
  PipelineOptions common;
  common.singlePrecision = options.singlePrecision;
  common.optimize = options.optimize;
  takeFlag(options, "algorithm", common.algorithm);
  takeFlag(options, "cut", common.cut);

  std::vector<Variant> variants;
  for (const Cpu &cpu : targets.cpus) {
    Variant variant = {common, cpu.name, options.forCpu, variants.empty()};
    if (options.optimize)
      variant.pipeline.width = cpu.width() * (options.singlePrecision ? 2 : 1);
    variant.pipeline.wideFactors =
        cpu.architecture == Architecture::X86 && !cpu.has("avx512f");
    if (targets.cpus.size() > 1)
      variant.suffix = "_" + makeIdentifier(cpu.name);
    variants.push_back(variant);
  }
  for (const Gpu &gpu : targets.gpus) {
    common.gpu = commonGround(options, targets.gpus);
    common.gpu->architecture = gpu.number;
    variants.push_back({common, joinNames(targets.gpus, ",")});
  }

  if (emitsOneGpu(options))
    return {variants[targets.cpus.size()]};
  if (options.emit <= Emit::LLVMDialect)
    return {variants.front()};
  return variants;
}

} // namespace nekc
