// The NVIDIA architectures that kernels can be compiled for.

#ifndef NEKC_BACKEND_CUDA_GPU_H
#define NEKC_BACKEND_CUDA_GPU_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace nekc {

struct Gpu {
  /// 90 for sm_90.
  int number = 0;
  /// The oldest that will do, so that the most drivers can read it: 78 for 7.8.
  int ptxVersion = 0;
  /// The most shared memory that a thread block can opt in to.
  int sharedKiB = 0;
  /// Whether they are faster than its plain FP64 units.
  bool hasFp64TensorCores = false;

  std::string name() const { return "sm_" + std::to_string(number); }
};

llvm::ArrayRef<Gpu> knownGpus();

/// Oldest first, and each once.
llvm::Expected<std::vector<Gpu>> findGpus(llvm::ArrayRef<std::string> names);

std::string joinNames(llvm::ArrayRef<Gpu> gpus, llvm::StringRef separator);

} // namespace nekc

#endif // NEKC_BACKEND_CUDA_GPU_H
