// The passes that are the same for every target.

#ifndef NEKC_TRANSFORMS_PASSES_H
#define NEKC_TRANSFORMS_PASSES_H

#include "dialect/Nir.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/Pass.h"

namespace nekc::nir {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "transforms/Passes.h.inc"

} // namespace nekc::nir

#endif // NEKC_TRANSFORMS_PASSES_H
