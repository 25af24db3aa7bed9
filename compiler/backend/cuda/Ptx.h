// LLVM's back end for NVIDIA GPUs: from LLVM IR to PTX.

#ifndef NEKC_BACKEND_CUDA_PTX_H
#define NEKC_BACKEND_CUDA_PTX_H

#include "backend/cuda/Gpu.h"
#include "backend/cuda/Toolkit.h"

namespace llvm {
class Module;
} // namespace llvm

namespace nekc {

/// Binds the module to the GPU, links in what it needs of libdevice, and
/// optimises it.
llvm::Error optimize(llvm::Module &module, const Gpu &gpu,
                     const Toolkit &toolkit);

/// The module is of no use after.
std::string emitPtx(llvm::Module &module, const Gpu &gpu);

} // namespace nekc

#endif // NEKC_BACKEND_CUDA_PTX_H
