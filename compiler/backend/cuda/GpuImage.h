// The GPU code of a module, in the form that the CUDA driver loads.

#ifndef NEKC_BACKEND_CUDA_GPUIMAGE_H
#define NEKC_BACKEND_CUDA_GPUIMAGE_H

#include "backend/cuda/Gpu.h"

#include "llvm/ADT/StringMap.h"

#include <map>
#include <optional>

namespace llvm {
class Module;
class ThreadPoolInterface;
} // namespace llvm

namespace nekc {

/// The kernels as converted for one architecture, in an LLVM context that no
/// other module is in.
struct GpuModule {
  Gpu gpu;
  llvm::Module *module = nullptr;
};

/// What ptxas made of a kernel, per thread.
struct GpuRegisterUse {
  int64_t registers = 0;
  int64_t spillBytes = 0;
  int64_t reloadBytes = 0;
  int64_t stackBytes = 0;
};

struct GpuImage {
  std::string bytes;
  /// The toolkit's, as CUDA counts: 12080 for 12.8. 0 if it is not known.
  int cudaVersion = 0;
  /// By the architecture's number, then by kernel.
  std::map<int, llvm::StringMap<GpuRegisterUse>> registers;
};

/// Takes the modules, oldest architecture first, and the toolkit's folder if
/// one was given. The modules are of no use after.
using GpuBackEnd =
    llvm::Expected<GpuImage>(llvm::ArrayRef<GpuModule> modules,
                             const std::optional<std::string> &toolkitFolder,
                             llvm::ThreadPoolInterface &threads);

/// A cubin for each architecture, and PTX for the oldest and the newest.
GpuBackEnd buildFatbin;

} // namespace nekc

#endif // NEKC_BACKEND_CUDA_GPUIMAGE_H
