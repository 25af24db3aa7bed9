// The dialect, its types and its attributes.

#ifndef NEKC_DIALECT_NIRBASE_TD
#define NEKC_DIALECT_NIRBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def Nir_Dialect : Dialect {
  let name = "nir";
  let cppNamespace = "::nekc::nir";
  let summary = "NektarIR: finite element operations on blocks of elements";
  let description = [{
    Every operator is `y = G^T B^T D(B G x)`: gather, evaluate at points, a
    pointwise function, and the way back. The dialect holds that chain at four
    levels, all with value semantics.

    | Level | Operations |
    |---|---|
    | forms | `evaluate`, `pointwise`, `integrate`: no algorithm is chosen yet |
    | blocks | `bwd`, `standard_deriv`, `pointwise`, `test`, `test_grad`, `add` |
    | elements | the `elmnt_` twins of those, in a loop of `extract_slice` and `insert_slice` |
    | sweeps | `load`, `sweep`, `pointwise`, `add`, `store` on tensors: no shapes or bases |

    `helmholtz`, `mass`, `iproduct`, `iproduct_deriv`, `phys_deriv`,
    `elmnt_deriv_metric` and `elmnt_apply_jw` are shorthand for those.

    A table is a constant, or a caller's memref seen through
    `bufferization.to_tensor`. Only the zeros and symmetries of constants are used.

    Hand-written IR keeps to these rules, and is refused where it breaks one:

    - Blocks come from `nir.block_from_memref`, and go to an argument by
      `nir.materialize_in_destination`. Functions neither take nor return them.
    - Operations on whole blocks stand in a function's first block, outside
      loops and branches.
    - A loop over elements counts in steps of 1, slices blocks that come straight
      from memory at its own index, and fills a `nir.empty_block`. Elements
      outside its bounds are not written.
    - A buffer is not written or freed while its block or table is in use.
    - An element has at most 2^20 entries a field, and a table at most 2^24.

    The caller sees to it that no destination overlaps another buffer, and that
    element counts and bounds known only at run time fit all the buffers.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect"
  ];
  let useDefaultTypePrinterParser = 1;
  let useDefaultAttributePrinterParser = 1;
  let extraClassDeclaration = [{
    void registerAttributes();
    void registerTypes();
  }];
}

def Nir_BlockType : TypeDef<Nir_Dialect, "Block"> {
  let mnemonic = "block";
  let summary = "block";
  let description = [{
    Coefficients or point values of fields on alike elements.

    ```mlir
    !nir.block<Fields: [u], SEShape: hex, Deformed: false,
               Basis: (modified, modified, modified), Size: 1x104x8x8x8xf64,
               Layout: (d0, d1, d2) -> (d0, d1, d2)>
    ```

    `Size` counts the fields, the elements (`?` if known only at run time) and
    the entries in each direction. `Basis` names `modified`, `orthogonal`,
    `lagrange` or, for any other, `modes` per direction. Point values have
    `Quadrature` in its place, with `gll`, `gauss` or `radau`; or `listed`, for
    a symmetric rule, which its count names, for an element's nodes and for a
    face's points. `Deformed` is a
    label: the extents of `Jac` and `Factors` say whether they vary by point.

    `Layout` lists the directions from the fastest in memory to the slowest,
    and may be left out where that is their own order. On collapsed shapes,
    `modified` and `orthogonal` coefficients are a flat list in Nektar++'s order,
    and `lagrange` ones have a single direction.
  }];
  let parameters = (ins
    ArrayRefParameter<"::mlir::StringAttr">:$fields,
    "::nekc::Shape":$cell,
    "bool":$deformed,
    ArrayRefParameter<"::nekc::nir::Kind">:$kinds,
    ArrayRefParameter<"int64_t">:$sizes,
    "::mlir::Type":$elementType,
    "::mlir::AffineMap":$layout
  );
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    int64_t getFieldCount() const { return getSizes()[0]; }
    int64_t getElementCount() const { return getSizes()[1]; }
    /// Entries per direction.
    ::llvm::ArrayRef<int64_t> getExtents() const {
      return getSizes().drop_front(2);
    }
    int getRank() const { return static_cast<int>(getExtents().size()); }

    bool holdsPoints() const;
    /// The index set, if these are coefficients of a product basis.
    ::std::optional<::nekc::ModeSet> getModes() const;
    /// The row-major extents of one field on one element.
    ::llvm::SmallVector<int64_t> getEntryShape() const;
    /// The axis of that shape along which a direction runs.
    int getAxis(int direction) const;

    BlockType withElementCount(int64_t count) const;
    BlockType withField(int index) const;
    BlockType withExtents(::llvm::ArrayRef<Kind> kinds,
                          ::llvm::ArrayRef<int64_t> extents) const;
  }];
}

def Nir_ArrayType : TypeDef<Nir_Dialect, "Array"> {
  let mnemonic = "array";
  let summary = "array";
  let description = [{
    One argument of a kernel, a `nek_array` of the C interface: data, the stride
    between components, and a map, signs and whether to add, all known only at run
    time.
  }];
}

class Nir_Attr<string name, string attrMnemonic> : AttrDef<Nir_Dialect, name> {
  let mnemonic = attrMnemonic;
}

def Nir_ElementShapeAttr : Nir_Attr<"ElementShape", "element_shape"> {
  let summary = "The cell of a loop over elements";
  let description = [{ `#nir.element_shape<hex>` }];
  let parameters = (ins "::nekc::Shape":$value);
  let hasCustomAssemblyFormat = 1;
}

def Nir_ElementAttr : Nir_Attr<"Element", "element"> {
  let summary = "A scalar finite element";
  let description = [{
    `#nir.element<tet, lagrange, [3, 3, 3], equispaced>`: the cell, the family
    (`modified`, `orthogonal`, `lagrange` or `points`), the degrees, and
    optionally the nodes (`equispaced`, `gauss`, `gmsh`, or `listed` and then a
    list of their coordinates).
  }];
  let parameters = (ins "::nekc::Element":$value);
  let hasCustomAssemblyFormat = 1;
}

def Nir_FaceAttr : Nir_Attr<"Face", "face"> {
  let summary = "A rule on one face of a cell";
  let description = [{
    `#nir.face<hex, 3, gauss, 4>`: the cell, the number of the face, the family
    (`gauss`, `gll` or `symmetric`), and the points in each direction, or of a
    `symmetric` rule in all.
  }];
  let parameters = (ins "::nekc::Rule":$value);
  let hasCustomAssemblyFormat = 1;
}

def Nir_TermAttr : Nir_Attr<"Term", "term"> {
  let summary = "One product of a test and a trial function";
  let description = [{
    Directions, `collocated`, `nodes` and `face` are as in `nir.evaluate`. `row` and
    `column` place the product's block in an element matrix.
  }];
  let parameters = (ins
    "ElementAttr":$test,
    "ElementAttr":$trial,
    DefaultValuedParameter<"int", "-1">:$test_direction,
    DefaultValuedParameter<"int", "-1">:$trial_direction,
    DefaultValuedParameter<"int", "0">:$row,
    DefaultValuedParameter<"int", "0">:$column,
    DefaultValuedParameter<"bool", "false">:$collocated,
    OptionalParameter<"ElementAttr">:$nodes,
    OptionalParameter<"FaceAttr">:$face
  );
  let assemblyFormat = "`<` struct(params) `>`";
}

def Nir_LinesAttr : Nir_Attr<"Lines", "lines"> {
  let summary = "Lines that share some columns of a table";
  let description = [{
    For each line `l < count`, `result[out[r] + l * out_step]` gains
    `sum_c table[r, columns[c]] * input[in[c] + l * in_step]`. Indices are flat.
    No two lines of one group write the same entry.

    ```mlir
    #nir.lines<columns = [3, 4], in = [3, 4], out = [1, 4, 7],
               count = 2, in_step = 6, out_step = 9>
    ```

    `count` defaults to 1, and the steps to 0.
  }];
  let parameters = (ins
    "::mlir::DenseI32ArrayAttr":$columns,
    "::mlir::DenseI32ArrayAttr":$in,
    "::mlir::DenseI32ArrayAttr":$out,
    DefaultValuedParameter<"int", "1">:$count,
    DefaultValuedParameter<"int", "0">:$in_step,
    DefaultValuedParameter<"int", "0">:$out_step
  );
  let assemblyFormat = "`<` struct(params) `>`";
}

def Nir_AccessAttr : Nir_Attr<"Access", "access"> {
  let summary = "Where an element's entries lie in an array";
  let description = [{
    Each element has a record of `record` values in each `component`, of which
    entry `i` is number `offset + i * stride`. Records are interleaved in groups
    of `interleave` elements; 0 stands for the kernel's SIMD width. The array's
    map and signs are heeded if `mappable`, and its wish to add if `addable`. With an
    `order`, a store puts value `order[k]` of the record at place `k` of the
    array, so that one value can fill several places.

    ```mlir
    #nir.access<record = 24, component = 0, offset = 2, stride = 3,
                interleave = 1, mappable = false, addable = false>
    ```

    Only `record` is required. `stride` and `interleave` default to 1. In an
    operation the attribute starts at its `<`.
  }];
  let parameters = (ins
    "int":$record,
    DefaultValuedParameter<"int", "0">:$component,
    DefaultValuedParameter<"int", "0">:$offset,
    DefaultValuedParameter<"int", "1">:$stride,
    DefaultValuedParameter<"int", "1">:$interleave,
    DefaultValuedParameter<"bool", "false">:$mappable,
    DefaultValuedParameter<"bool", "false">:$addable,
    OptionalParameter<"::mlir::DenseI32ArrayAttr">:$order
  );
  let extraClassDeclaration = [{
    /// The values that the array itself has per element.
    int getArraySize() const {
      return getOrder() ? static_cast<int>(getOrder().size()) : getRecord();
    }
  }];
  let assemblyFormat = "`<` struct(params) `>`";
}

#endif // NEKC_DIALECT_NIRBASE_TD
