// The passes that schedule sweeps on a GPU.

#ifndef NEKC_GPU_PASSES_H
#define NEKC_GPU_PASSES_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/Pass.h"

namespace nekc::cuda {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "gpu/Passes.h.inc"

} // namespace nekc::cuda

#endif // NEKC_GPU_PASSES_H
