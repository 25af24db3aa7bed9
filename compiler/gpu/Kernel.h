// The beginnings of every function of a GPU module.

#ifndef NEKC_GPU_KERNEL_H
#define NEKC_GPU_KERNEL_H

#include "schedule/LaneBuilder.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace nekc::cuda {

/// A kernel at the end of the module, with a body that only returns.
mlir::gpu::GPUFuncOp addKernel(mlir::gpu::GPUModuleOp module,
                               mlir::Location location, llvm::StringRef name,
                               mlir::TypeRange arguments, int threads);

/// A thread's place in a grid of one dimension.
struct ThreadPlace {
  explicit ThreadPlace(schedule::LaneBuilder &builder);

  mlir::Value thread, block, blocks;
};

/// The global that stands for dynamic shared memory.
inline constexpr llvm::StringLiteral kSharedSymbol = "nir_shared";

/// The start of the thread block's dynamic shared memory.
mlir::Value sharedMemory(schedule::LaneBuilder &builder);

// These add the kernels that nek_module.h describes.

/// `nek_segment_sum`, or `nek_signed_sum`.
void addSegmentSum(mlir::gpu::GPUModuleOp module, mlir::FloatType scalar,
                   schedule::ConstantPool &pool, bool isSigned);
/// `nek_digest`.
void addDigest(mlir::gpu::GPUModuleOp module, mlir::FloatType scalar,
               schedule::ConstantPool &pool);

} // namespace nekc::cuda

#endif // NEKC_GPU_KERNEL_H
