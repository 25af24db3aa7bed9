#include "gpu/Kernel.h"

#include "gpu/Mapping.h"
#include "schedule/Arguments.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cuda;
using namespace nekc::schedule;

gpu::GPUFuncOp cuda::addKernel(gpu::GPUModuleOp module, Location location,
                               StringRef name, TypeRange arguments,
                               int threads) {
  auto builder = ImplicitLocOpBuilder::atBlockEnd(location, module.getBody());
  auto kernel = gpu::GPUFuncOp::create(builder, name,
                                       builder.getFunctionType(arguments, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                  builder.getUnitAttr());
  kernel.setKnownBlockSize(ArrayRef<int32_t>{threads, 1, 1});
  builder.setInsertionPointToEnd(&kernel.front());
  gpu::ReturnOp::create(builder);
  return kernel;
}

ThreadPlace::ThreadPlace(LaneBuilder &builder)
    : thread(toInteger(builder,
                       gpu::ThreadIdOp::create(builder, gpu::Dimension::x))),
      block(toInteger(builder,
                      gpu::BlockIdOp::create(builder, gpu::Dimension::x))),
      blocks(toInteger(builder,
                       gpu::GridDimOp::create(builder, gpu::Dimension::x))) {}

Value cuda::sharedMemory(LaneBuilder &builder) {
  return LLVM::AddressOfOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(kSharedMemory),
      kSharedSymbol);
}
