// From a checked program to NektarIR.

#ifndef NEKC_IRGEN_IRGEN_H
#define NEKC_IRGEN_IRGEN_H

#include "program/Program.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace nekc {

/// Builds these kernels:
///   <prefix>_<operator>_<block>_apply  for each operator and its blocks,
///   <prefix>_<block>_jacobian          for each block,
///   <prefix>_<space>_<block>_nodes     for each space with nodes.
/// Fails, with a diagnostic, where two would have the same name.
mlir::OwningOpRef<mlir::ModuleOp> generateIR(mlir::MLIRContext &context,
                                             const Program &program,
                                             llvm::StringRef prefix);

} // namespace nekc

#endif // NEKC_IRGEN_IRGEN_H
