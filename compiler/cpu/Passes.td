// The passes that schedule sweeps on a CPU.

include "mlir/Pass/PassBase.td"

def LowerToLoops : Pass<"nir-lower-to-loops", "::mlir::ModuleOp"> {
  let summary = "Schedule each element loop on a CPU, one element per SIMD lane";
  let description = [{
    Consecutive sweeps share the loops over the axes that they leave alone, so
    that a line stays in registers and a plane in the first-level cache. What
    outlives its loop lives in scratch, planned by liveness. Small matrices are
    unrolled, with their zeros, ones and even-odd symmetry; large ones are loops
    over a table, which up to three components share. The next batch's data is prefetched a few lines at a time.

    A kernel's arguments become those of `nek_kernel_function`.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
  let options = [
    Option<"width", "width", "int", "1", "Elements per SIMD batch">,
    Option<"plain", "plain", "bool", "false",
           "One loop nest per operation, and nothing unrolled or prefetched">,
    Option<"single", "single", "bool", "false",
           "Apply kernels compute in f32, and set-up kernels round to it">,
    Option<"wideFactors", "wide-factors", "bool", "false",
           "Keep the entries of unrolled matrices in memory as whole vectors">
  ];
}

def ConvertToLLVM : Pass<"nir-convert-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Convert scheduled code to the LLVM dialect";
  let description = [{
    Upstream's conversions, in one walk. Functions for which LLVM has no intrinsic
    become calls to libm.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::func::FuncDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::vector::VectorDialect"
  ];
}
