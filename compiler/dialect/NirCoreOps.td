// The few operations on which all algebra is done.

defvar FormArguments = (ins Nir_ElementAttr:$element,
    DenseI32ArrayAttr:$directions, UnitAttr:$collocated,
    OptionalAttr<Nir_ElementAttr>:$nodes, OptionalAttr<Nir_FaceAttr>:$face);
defvar FormFormat = [{
  `in` $element `directions` $directions (`collocated` $collocated^)?
  (`at` $nodes^)? (`on` $face^)? attr-dict
  `:` functional-type(operands, results)
}];

def Nir_EvaluateOp : Nir_Op<"evaluate", [Pure]> {
  let summary = "Values and reference derivatives at the points of a rule";
  let description = [{
    One result per direction: -1 gives the values, and `d` the derivative in
    reference coordinate `d`; 3 to 8 are the second derivatives, and 9 is the
    residue of their pole at a Lagrange pyramid's apex. The results' type names the
    rule, unless the points are the nodes of the element after `at`, or those of the
    `#nir.face` after `on`. Derivatives are exact, or if `collocated` those of the
    interpolant through the points.

    ```mlir
    %r:2 = nir.evaluate %u in #nir.element<seg, modified, [3]>
        directions [-1, 0] : (!coefficients) -> (!points, !points)
    ```
  }];
  let arguments = !con((ins Nir_BlockType:$block), FormArguments);
  let results = (outs Variadic<Nir_BlockType>:$values);
  let assemblyFormat = !strconcat("$block", FormFormat);
}

def Nir_IntegrateOp : Nir_Op<"integrate", [Pure]> {
  let summary = "The transpose of `nir.evaluate`";
  let description = [{ It applies no weights: they are part of the operands. }];
  let arguments = !con((ins Variadic<Nir_BlockType>:$values), FormArguments);
  let results = (outs Nir_BlockType:$result);
  let assemblyFormat = !strconcat("$values", FormFormat);
}

def Nir_InverseMassOp
    : Nir_Op<"inverse_mass", [Pure, AllTypesMatch<["block", "result"]>]> {
  let summary = "Solve with each element's mass matrix";
  let description = [{
    The matrix is `sum_q w(q) * volume(q) * phi_i(q) * phi_j(q)`, under the rule
    that the volume's type names, and must be regular.

    ```mlir
    %x = nir.inverse_mass %b in #nir.element<seg, modified, [3]> by %volume
        : !coefficients, !points
    ```
  }];
  let arguments = (ins Nir_BlockType:$block, Nir_BlockType:$volume,
                       Nir_ElementAttr:$element);
  let results = (outs Nir_BlockType:$result);
  let assemblyFormat = [{
    $block `in` $element `by` $volume attr-dict `:` qualified(type($block)) `,`
    qualified(type($volume))
  }];
}

def Nir_IterateOp : Nir_Op<"iterate", [Pure, SingleBlock]> {
  let summary = "Repeat some operations on each element";
  let description = [{
    The region takes a state and gives the next one. The state's first value has
    one entry an element, and the steps go on until that is 0, or `limit` steps are
    made. Elements that run together stop together, so a step must leave the
    wanted results of a finished element as they are.

    ```mlir
    %r:2 = nir.iterate(%flag, %x) limit 100 : (!one, !points) -> (!one, !points) {
    ^bb0(%live: !one, %value: !points):
      ...
      nir.continue %still, %next : !one, !points
    }
    ```
  }];
  let arguments = (ins Variadic<Nir_Entries>:$inits,
                       ConfinedAttr<I32Attr, [IntPositive]>:$limit);
  let results = (outs Variadic<Nir_Entries>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    `(` $inits `)` `limit` $limit attr-dict `:` functional-type(operands, results)
    $region
  }];
  let hasVerifier = 0;
  let hasRegionVerifier = 1;
}

def Nir_ContinueOp
    : Nir_Op<"continue", [Pure, Terminator, HasParent<"IterateOp">]> {
  let summary = "The next state of an iteration";
  let arguments = (ins Variadic<Nir_Entries>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
  let hasVerifier = 0;
}

def Nir_PointwiseOp : Nir_Op<"pointwise", [Pure, IsolatedFromAbove]> {
  let summary = "A scalar function at every point";
  let description = [{
    `D`. The region has one f64 argument per operand, and floating-point `arith`
    and `math` operations. Operands repeat along extents of 1, and over fields if
    they have one. Numbers and point tables are the same for all elements.

    ```mlir
    %r = nir.pointwise(%u, %jacobian) : (!points, !per_element) -> !points {
    ^bb0(%value: f64, %det: f64):
      %product = arith.mulf %value, %det : f64
      nir.yield %product : f64
    }
    ```

    `algorithm` is `"points"`, or `"modes"` to replace the points between
    `nir.evaluate` and `nir.integrate` by orthonormal modes.
  }];
  let arguments = (ins Variadic<AnyTypeOf<[Nir_Entries, F64]>>:$inputs,
                       OptionalAttr<StrAttr>:$algorithm);
  let results = (outs Variadic<Nir_Entries>:$outputs);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    `(` $inputs `)` attr-dict `:` functional-type(operands, results) $region
  }];
  let hasRegionVerifier = 1;
}

def Nir_YieldOp
    : Nir_Op<"yield", [Pure, Terminator, HasParent<"PointwiseOp">]> {
  let summary = "The results of a pointwise function";
  let arguments = (ins Variadic<F64>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
  let hasVerifier = 0;
}

def Nir_PointTableOp : Nir_Op<"point_table", [Pure]> {
  let summary = "A vector laid along some axes, for `nir.pointwise`";
  let description = [{
    Its entries fill the result in row-major order. `weights` marks the weights of
    a rule, or of one of its directions.

    ```mlir
    %w = nir.point_table weights %w0 : tensor<9xf64> to tensor<1x1x9xf64>
    ```
  }];
  let arguments = (ins Nir_Vector:$table, UnitAttr:$weights);
  let results = (outs Nir_Tensor:$result);
  let assemblyFormat = [{
    (`weights` $weights^)? $table attr-dict `:` type($table) `to` type($result)
  }];
}

def Nir_AddOp : Nir_Op<"add", [Pure]> {
  let summary = "The sum of blocks or tensors";
  let arguments = (ins Variadic<Nir_Entries>:$blocks);
  let results = (outs Nir_Entries:$result);
  let assemblyFormat = Bracketed<[Clause<"Blocks", "blocks">.text]>.text;
}

def Nir_SweepOp : Nir_Op<"sweep", [Pure]> {
  let summary = "Apply a matrix along lines";
  let description = [{
    Along axis 1, `result[i, r, k] = init[i, r, k] + sum_c table[r, c] * input[i, c, k]`.
    Axes count from the slowest. In place of an axis there may be a list of
    `#nir.lines`, whose contributions add. `transposed` gives the transpose of
    the whole map.

    ```mlir
    %r = nir.sweep %table, %u along 1
        : (tensor<9x8xf64>, tensor<8x8x9xf64>) -> tensor<8x9x9xf64>
    ```
  }];
  let arguments = (ins Nir_Table:$table, Nir_Entries:$input,
      Optional<Nir_Entries>:$init, UnitAttr:$transposed,
      OptionalAttr<I32Attr>:$axis,
      OptionalAttr<TypedArrayAttrBase<Nir_LinesAttr, "lines">>:$groups);
  let results = (outs Nir_Entries:$result);
  let assemblyFormat = [{
    (`transposed` $transposed^)? $table `,` $input (`init` $init^)?
    (`along` $axis^)? (`on` $groups^)? attr-dict `:`
    functional-type(operands, results)
  }];
}

// Each of these has a twin `elmnt_...`, the same operation on one element.
class Nir_LevelOp<string mnemonic, bit single, list<Trait> traits = []>
    : Nir_Op<!if(single, "elmnt_", "") # mnemonic, traits # [Pure] #
             !if(single, [NativeOpTrait<"OnOneElement", [], [{}], [{}]>], [])>;

class Nir_Bwd<bit single> : Nir_LevelOp<"bwd", single> {
  let summary = "Backward transform: coefficients to point values";
  let description = [{
    `B`, by sum factorisation, with one table of points by modes per direction.
    In a collapsed direction the table has a column for each pair `(p, q)` or
    triple `(p, q, r)` that the factor depends on, in the order of the modes.

    ```mlir
    %values = nir.bwd [Block: %u : !coefficients
        Bases: %b0, %b1 : tensor<5x4xf64>, tensor<6x5xf64>] -> !points
    ```
  }];
  let arguments = (ins Nir_BlockType:$block, Variadic<Nir_Table>:$bases);
  let results = (outs Nir_BlockType:$result);
  let assemblyFormat = Bracketed<[Clause<"Block", "block">.text,
                                 Clause<"Bases", "bases">.text]>.text;
}

class Nir_StandardDeriv<bit single> : Nir_LevelOp<"standard_deriv", single> {
  let summary = "Collocation derivative in each direction";
  let description = [{
    On collapsed shapes the derivatives are in the collapsed coordinates.
  }];
  let arguments = (ins Nir_BlockType:$block, Variadic<Nir_Table>:$dmats);
  let results = (outs Variadic<Nir_BlockType>:$derivatives);
  let assemblyFormat = Bracketed<[Clause<"Block", "block">.text,
      Clause<"DMats", "dmats">.text], "derivatives">.text;
}

class Nir_Test<bit single> : Nir_LevelOp<"test", single> {
  let summary = "Sum point values against each basis function";
  let description = [{ `Scale * B^T`. It applies no weights. }];
  let arguments = (ins Nir_BlockType:$block, Variadic<Nir_Table>:$bases,
                       OptionalAttr<F64Attr>:$scale);
  let results = (outs Nir_BlockType:$result);
  let assemblyFormat = Bracketed<[Clause<"Block", "block">.text,
      Clause<"Bases", "bases">.text, ScaleClause]>.text;
}

class Nir_TestGrad<bit single>
    : Nir_LevelOp<"test_grad", single, [AttrSizedOperandSegments]> {
  let summary = "Sum point values against each basis function's derivatives";
  let description = [{
    `B^T sum_d D_d^T Blocks[d]`. If not all directions have a block, `directions`
    lists those that do. Without `Bases` the result stays at the points.
  }];
  let arguments = (ins Variadic<Nir_BlockType>:$blocks,
      Variadic<Nir_Table>:$dmats, Variadic<Nir_Table>:$bases,
      OptionalAttr<DenseI32ArrayAttr>:$directions);
  let results = (outs Nir_BlockType:$result);
  let assemblyFormat = Bracketed<[Clause<"Blocks", "blocks">.text,
      Clause<"DMats", "dmats">.text, Clause<"Bases", "bases">.optional]>.text;
}

def Nir_BwdOp : Nir_Bwd<0>;
def Nir_StandardDerivOp : Nir_StandardDeriv<0>;
def Nir_TestOp : Nir_Test<0>;
def Nir_TestGradOp : Nir_TestGrad<0>;

let description = "As the operation without `elmnt_`, on one element." in {
  def Nir_ElmntBwdOp : Nir_Bwd<1>;
  def Nir_ElmntStandardDerivOp : Nir_StandardDeriv<1>;
  def Nir_ElmntTestOp : Nir_Test<1>;
  def Nir_ElmntTestGradOp : Nir_TestGrad<1>;
}

defvar TermArguments = (ins Variadic<Nir_BlockType>:$coefficients,
    TypedArrayAttrBase<Nir_TermAttr, "terms">:$terms);

def Nir_DiagonalOp : Nir_Op<"diagonal", [Pure]> {
  let summary = "The diagonal of a bilinear form on one element";
  let description = [{
    Entry `i` is the sum, over the terms and their points `q`, of
    `coefficient(q) * test_i(q) * trial_i(q)`. There is one `#nir.term` per operand.
  }];
  let arguments = TermArguments;
  let results = (outs Nir_BlockType:$result);
  let assemblyFormat = [{
    `(` $coefficients `)` $terms attr-dict `:` functional-type(operands, results)
  }];
}

def Nir_MatrixOp : Nir_Op<"matrix", [MemoryEffects<[MemWrite]>]> {
  let summary = "Write or add element matrices to a kernel's argument";
  let description = [{
    Each term adds `sum_q coefficient(q) * test_i(q) * trial_j(q)` to entry
    `(row + i, column + j)` of a row-major matrix. Terms at different places do
    not overlap, and what none covers is zero. The type `like` names the
    elements.
  }];
  let arguments = !con(TermArguments, (ins Nir_ArrayType:$array,
      TypeAttrOf<Nir_BlockType>:$like, I32Attr:$rows, I32Attr:$columns));
  let assemblyFormat = [{
    `(` $coefficients `)` $terms `into` $array `as` $rows `by` $columns
    `like` $like attr-dict (`:` qualified(type($coefficients))^)?
  }];
}
