// The passes that schedule sweeps on a CPU.

#ifndef NEKC_CPU_PASSES_H
#define NEKC_CPU_PASSES_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"

namespace nekc::cpu {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "cpu/Passes.h.inc"

} // namespace nekc::cpu

#endif // NEKC_CPU_PASSES_H
