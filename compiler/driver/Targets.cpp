// The processors of one compilation, and the pipeline for each.

#include "driver/Targets.h"

#include "driver/Pipeline.h"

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
  const char *usualCpu = options.forCpu ? "native" : "x86-64";
  if (Error error =
          findCpu(options.cpu.value_or(usualCpu)).moveInto(targets.cpu))
    return error;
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

static GpuOptions commonGround(const CudaOptions &options,
                               llvm::ArrayRef<Gpu> gpus) {
  GpuOptions common;
  common.schedule = options.schedule;
  common.elementsPerBlock = options.elementsPerBlock;
  common.sharedBytes =
      1024 * std::ranges::min_element(gpus, {}, &Gpu::sharedKiB)->sharedKiB;
  common.hasFp64TensorCores =
      std::ranges::all_of(gpus, &Gpu::hasFp64TensorCores);
  return common;
}

std::vector<PipelineOptions> choosePipelines(const CompileOptions &options,
                                             const Targets &targets) {
  PipelineOptions common;
  common.singlePrecision = options.singlePrecision;
  common.optimize = options.optimize;
  common.algorithm = options.algorithm;
  common.cut = options.cut;

  std::vector<PipelineOptions> pipelines = {common};
  if (options.optimize)
    pipelines.front().width =
        targets.cpu.width() * (options.singlePrecision ? 2 : 1);
  for (const Gpu &gpu : targets.gpus) {
    common.gpu = commonGround(options.cuda, targets.gpus);
    common.gpu->architecture = gpu.number;
    pipelines.push_back(common);
  }

  if (emitsOneGpu(options))
    return {pipelines[1]};
  if (options.emit <= Emit::LLVMDialect)
    return {pipelines[0]};
  return pipelines;
}

} // namespace nekc
