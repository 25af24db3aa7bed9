// The passes that are the same for every target, in the order that they run.

include "mlir/Pass/PassBase.td"

class NirPass<string name> : Pass<name, "::mlir::func::FuncOp"> {
  let dependentDialects = ["::nekc::nir::NirDialect"];
}

def ExpandShorthand : NirPass<"nir-expand-shorthand"> {
  let summary = "Replace shorthand by core operations";
  let description = [{
    `nir.helmholtz` and its kin become evaluations, one `nir.pointwise` and
    their transposes, so that there is one lowering.
  }];
  let dependentDialects = [
    "::nekc::nir::NirDialect", "::mlir::tensor::TensorDialect"
  ];
}

def ExpandInverseMass : NirPass<"nir-expand-inverse-mass"> {
  let summary = "Choose how to solve with element mass matrices";
  let description = [{
    | Where | Method |
    |---|---|
    | the volume is constant | the reference cell's inverse |
    | as many points as DoFs | `B^-1 diag(1 / (w J)) B^-T`, by sweeps |
    | elsewhere | conjugate gradients, to rounding |

    The iteration works in an orthonormal basis, and is preconditioned by the mass
    matrix of `1 / J`. An element that has not converged after 1000 steps gets NaNs.

    In f32, integrals against an ill-conditioned basis such as `modified` are taken
    against a well-conditioned one, and the solution is converted. The kernel is then
    marked `nir.keeps_order`, so that `nir-fold-sweeps` leaves it alone.
  }];
  let options = [
    Option<"single", "single", "bool", "false", "Solve for kernels in f32">
  ];
}

def ChooseAlgorithm : NirPass<"nir-choose-algorithm"> {
  let summary = "Choose between quadrature points and orthonormal modes";
  let description = [{
    Sets `algorithm` on each `nir.pointwise`. Modes are possible where the
    function is the weight times a linear map that is constant over the element,
    and are chosen where they take fewer operations.
  }];
  let options = [
    Option<"algorithm", "algorithm", "std::string", "\"auto\"",
           "`auto`; `points`; or `modes` wherever they are possible">,
    Option<"maxSparseDofs", "max-sparse-dofs", "int", "0",
           "With more DoFs than this, `auto` keeps collapsed shapes at points, "
           "for a target that is bad at large sparse matrices; 0 is no limit">
  ];
}

def ExpandEvaluations : NirPass<"nir-expand-evaluations"> {
  let summary = "Give evaluations their tables";
  let description = [{
    `nir.evaluate` becomes `nir.bwd` and, where that is exact or asked for,
    `nir.standard_deriv`; otherwise a `nir.bwd` per derivative. On collapsed
    shapes a `nir.pointwise` applies the chain rule. `nir.integrate` becomes the
    transposes. Around a function marked `"modes"`, both map to orthonormal
    modes, and the weights drop out.
  }];
}

def ShareCoefficients : NirPass<"nir-share-coefficients"> {
  let summary = "Compute equal coefficients of matrices and diagonals once";
  let description = [{
    Coefficients that are the same rational function, however they are written,
    become one value. This is what shows a matrix to be symmetric, or its blocks
    to be equal.
  }];
}

def FusePointwise : NirPass<"nir-fuse-pointwise"> {
  let summary = "Merge pointwise functions that feed one another";
  let description = [{ Results that nothing uses are dropped. }];
}

def SplitSetup : Pass<"nir-split-setup", "::mlir::ModuleOp"> {
  let summary = "Move what does not depend on the input to a set-up kernel";
  let description = [{
    Each pointwise function of an apply kernel is cut in two, and the values that
    cross the cut are stored, per element where they are constant on it.
    `written` cuts the function as it stands. `coefficients` stores the
    coefficients of a linear function, equal ones once. Weights stay out of what
    is stored per element. In f64, one factor that is made only of params stays out too. `recompute` cuts below the sweeps:
    it stores the nodes' positions, and evaluates geometry and fields in apply.
  }];
  let dependentDialects = ["::nekc::nir::NirDialect"];
  let options = [
    Option<"cut", "cut", "std::string", "\"auto\"",
           "`written`; `coefficients` or `recompute`, where they are possible; "
           "or `auto` for the cheapest">,
    Option<"flopsPerValue", "flops-per-value", "double", "16",
           "The flops that take as long as reading one stored value">,
    Option<"planar", "planar", "bool", "false",
           "Store all points of one value together, not all values of a point">,
    Option<"single", "single", "bool", "false",
           "Whether apply computes in f32, and what is stored is rounded to that">
  ];
}

def ExpandAssembly : NirPass<"nir-expand-assembly"> {
  let summary = "Turn matrices and diagonals into sweeps, by operation count";
  let description = [{
    A block of a matrix that is zero, or equal to another or to its transpose, is
    not computed. Each of the others takes the cheapest of these.

    | Algorithm | Where | Method |
    |---|---|---|
    | reference tensors | constant coefficients | integrals are tabulated at compile time; of a symmetric block, half |
    | sum factorisation | matrices on tensor cells; diagonals | a transposed transform with tables of products |
    | quadrature | any matrix | `D B` is hoisted out of the test loop, and factorised by test function |
  }];
  let options = [
    Option<"algorithm", "algorithm", "std::string", "\"auto\"",
           "`auto`; `modes` for reference tensors wherever they are possible; "
           "`points` for none">
  ];
}

def LowerToElements : NirPass<"nir-lower-to-elements"> {
  let summary = "Fuse operations on blocks into one loop over elements";
  let dependentDialects = [
    "::nekc::nir::NirDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def LowerToSweeps : NirPass<"nir-lower-to-sweeps"> {
  let summary = "Turn the body of each element loop into sweeps on tensors";
  let description = [{
    Slices become `nir.load` and `nir.store`, and each field a tensor of its own.
    Nothing that follows knows a shape or a basis.
  }];
}

def SimplifySweeps : NirPass<"nir-simplify-sweeps"> {
  let summary = "Drop identity sweeps, and merge sweeps by linearity";
  let description = [{
    A collocated basis needs no interpolation. `B^T a + B^T b` becomes
    `B^T (a + b)`, and the sums that remain become the `init` of a sweep.
  }];
}

def FoldSweeps : NirPass<"nir-fold-sweeps"> {
  let summary = "Multiply a result's last tables into those before them";
  let description = [{
    A square table moves back through sums, and through sweeps along other axes,
    wherever that saves instructions. So a reference cell's inverse mass matrix
    becomes part of the volume and lifting matrices.
  }];
}
