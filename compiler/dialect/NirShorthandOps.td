// Operations that stand for a few core operations.

defvar BlockClause = Clause<"Block", "block">.text;
defvar BlocksClause = Clause<"Blocks", "blocks">.text;
defvar BasesClause = Clause<"Bases", "bases">.text;
defvar DMatsClause = Clause<"DMats", "dmats">.text;
defvar MeasureClauses = Clause<"Jac", "jac">.text #
                        Clause<"Weights", "weights">.text;
defvar FactorsClause = Clause<"Factors", "factors">.text;
defvar DiffusionClause = Clause<"DiffCoeffs", "diffusion">.optional;

def Nir_ElmntApplyJwOp
    : Nir_LevelOp<"apply_jw", 1, [AttrSizedOperandSegments]> {
  let summary = "Multiply by the weights and the Jacobian determinant";
  let description = [{
    `Jac` is a block with one value per element, or one per point. It is
    `|det dx/dxi|`, so on a collapsed shape `Weights` hold the collapse's Jacobian.
  }];
  let arguments = (ins Variadic<Nir_BlockType>:$blocks, Nir_BlockType:$jac,
                       Variadic<Nir_Vector>:$weights);
  let results = (outs Variadic<Nir_BlockType>:$weighted);
  let assemblyFormat = Bracketed<[BlocksClause, MeasureClauses], "weighted">.text;
}

def Nir_ElmntDerivMetricOp
    : Nir_LevelOp<"deriv_metric", 1, [AttrSizedOperandSegments]> {
  let summary = "From reference derivatives to reference fluxes";
  let description = [{
    `F^T D F g`, where `Factors[i * dim + j] = F[i, j]` is the derivative of
    direction `j`'s coordinate in `x_i`. `Factors` is a vector that serves all
    elements, or a block with a field per entry; a collapsed shape needs a block
    with a value per point, for its collapsed coordinates. `DiffCoeffs` holds a
    symmetric `D` in the order 00, 01, 11, 02, 12, 22, and defaults to the identity.
  }];
  let arguments = (ins Variadic<Nir_BlockType>:$blocks, Nir_Factors:$factors,
                       Optional<Nir_Vector>:$diffusion);
  let results = (outs Variadic<Nir_BlockType>:$fluxes);
  let assemblyFormat =
      Bracketed<[BlocksClause, FactorsClause, DiffusionClause], "fluxes">.text;
}

def Nir_HelmholtzOp : Nir_Op<"helmholtz", [Pure, AttrSizedOperandSegments]> {
  let summary = "`(grad v, D grad u) + Scale * (v, u)`";
  let description = [{
    The operands are those of `nir.bwd`, `nir.standard_deriv`,
    `nir.elmnt_apply_jw` and `nir.elmnt_deriv_metric`. `Scale` defaults to 1.
  }];
  let arguments = (ins Nir_BlockType:$block, Variadic<Nir_Table>:$bases,
      Variadic<Nir_Table>:$dmats, Nir_BlockType:$jac,
      Variadic<Nir_Vector>:$weights, Optional<Nir_Vector>:$diffusion,
      Nir_Factors:$factors, OptionalAttr<F64Attr>:$scale);
  let results = (outs Nir_BlockType:$result);
  let assemblyFormat = Bracketed<[BlockClause, BasesClause, DMatsClause,
      MeasureClauses, DiffusionClause, FactorsClause, ScaleClause]>.text;
}

class Nir_WeightedOp<string mnemonic>
    : Nir_Op<mnemonic, [Pure, AttrSizedOperandSegments]> {
  let arguments = (ins Nir_BlockType:$block, Variadic<Nir_Table>:$bases,
      Nir_BlockType:$jac, Variadic<Nir_Vector>:$weights,
      OptionalAttr<F64Attr>:$scale);
  let results = (outs Nir_BlockType:$result);
  let assemblyFormat =
      Bracketed<[BlockClause, BasesClause, MeasureClauses, ScaleClause]>.text;
}

def Nir_MassOp : Nir_WeightedOp<"mass"> {
  let summary = "`Scale * (v, u)`, for coefficients `u`";
}

def Nir_IProductOp : Nir_WeightedOp<"iproduct"> {
  let summary = "`Scale * (v, f)`, for point values `f`";
}

def Nir_IProductDerivOp
    : Nir_Op<"iproduct_deriv", [Pure, AttrSizedOperandSegments]> {
  let summary = "`(grad v, f)`, for point values of a vector `f`";
  let arguments = (ins Variadic<Nir_BlockType>:$blocks,
      Variadic<Nir_Table>:$bases, Variadic<Nir_Table>:$dmats,
      Nir_BlockType:$jac, Variadic<Nir_Vector>:$weights, Nir_Factors:$factors);
  let results = (outs Nir_BlockType:$result);
  let assemblyFormat = Bracketed<[BlocksClause, BasesClause, DMatsClause,
                                 MeasureClauses, FactorsClause]>.text;
}

def Nir_PhysDerivOp : Nir_Op<"phys_deriv", [Pure]> {
  let summary = "The physical gradient of point values";
  let arguments = (ins Nir_BlockType:$block, Variadic<Nir_Table>:$dmats,
                       Nir_Factors:$factors);
  let results = (outs Variadic<Nir_BlockType>:$derivatives);
  let assemblyFormat =
      Bracketed<[BlockClause, DMatsClause, FactorsClause], "derivatives">.text;
}
