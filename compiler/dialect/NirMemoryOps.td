// Operations that move blocks to and from memory, and cut them up.

def Nir_BlockFromMemrefOp : Nir_Op<"block_from_memref", [Pure]> {
  let summary = "View a buffer as a block";
  let description = [{
    The buffer is `[field][element][entry]`. The other keys repeat the type.

    ```mlir
    %u = nir.block_from_memref [
        Data: %data : memref<1x104x512xf64>
        Fields: [u] Shape: hex Basis: (modified, modified, modified)
        BlockSize: [8, 8, 8] Deformed: false] -> !coefficients
    ```
  }];
  let arguments = (ins Nir_Buffer:$data);
  let results = (outs Nir_BlockType:$result);
  let hasCustomAssemblyFormat = 1;
}

def Nir_MaterializeInDestinationOp
    : Nir_Op<"materialize_in_destination", [MemoryEffects<[MemWrite]>]> {
  let summary = "Write a block to a buffer";
  let description = [{
    The buffer is `[field][element][entry]`, and nothing else reads or writes it.
  }];
  let arguments = (ins Nir_BlockType:$block, Nir_Buffer:$dest);
  let assemblyFormat = [{
    $block `in` `restrict` `writable` $dest attr-dict `:`
    functional-type(operands, results)
  }];
}

def Nir_GatherOp : Nir_Op<"gather", [Pure]> {
  let summary = "Read a block from a kernel's argument";
  let description = [{ `G`: through the array's map, if it has one. }];
  let arguments = (ins Nir_ArrayType:$array, Nir_AccessAttr:$access);
  let results = (outs Nir_BlockType:$result);
  let assemblyFormat = "$array $access attr-dict `:` qualified(type($result))";
}

def Nir_ScatterOp : Nir_Op<"scatter", [MemoryEffects<[MemWrite]>]> {
  let summary = "Write or add a block to a kernel's argument";
  let description = [{ `G^T`: entries that a map joins are summed. }];
  let arguments = (ins Nir_BlockType:$block, Nir_ArrayType:$array,
                       Nir_AccessAttr:$access);
  let assemblyFormat = [{
    $block `into` $array $access attr-dict `:` qualified(type($block))
  }];
}

def Nir_ParamOp : Nir_Op<"param", [Pure]> {
  let summary = "Read one number from a kernel's argument";
  let arguments = (ins Nir_ArrayType:$array,
                       ConfinedAttr<I32Attr, [IntNonNegative]>:$index);
  let results = (outs F64:$result);
  let assemblyFormat = "$array `[` $index `]` attr-dict";
  let hasVerifier = 0;
}

def Nir_ElementRangeOp : Nir_Op<"element_range", [Pure]> {
  let summary = "The elements that a kernel is called on";
  let results = (outs Index:$begin, Index:$end);
  let assemblyFormat = "attr-dict";
  let hasVerifier = 0;
}

def Nir_EmptyBlockOp : Nir_Op<"empty_block", [Pure]> {
  let summary = "A block of undefined values, for a loop to fill";
  let results = (outs Nir_BlockType:$result);
  let assemblyFormat = "`(` `)` attr-dict `:` qualified(type($result))";
  let hasVerifier = 0;
}

def Nir_SelectFieldOp : Nir_Op<"select_field", [Pure]> {
  let summary = "One field of a block";
  let arguments = (ins Nir_BlockType:$block, I32Attr:$index);
  let results = (outs Nir_BlockType:$result);
  let assemblyFormat = [{
    $block `[` $index `]` attr-dict `:` qualified(type($block)) `to`
    qualified(type($result))
  }];
}

defvar SliceArguments = (ins Variadic<Index>:$offsets,
    DenseI64ArrayAttr:$static_offsets, DenseI64ArrayAttr:$sizes,
    DenseI64ArrayAttr:$strides);
defvar SliceFormat = [{
  custom<DynamicIndexList>($offsets, $static_offsets) $sizes $strides attr-dict
}];

def Nir_ExtractSliceOp : Nir_Op<"extract_slice", [Pure]> {
  let summary = "One element of a block";
  let description = [{
    Offsets, sizes and strides follow the block's `Size`. A slice is one whole
    element, of one or more consecutive fields.

    ```mlir
    %one = nir.extract_slice %u [0, %e, 0, 0, 0] [1, 1, 3, 4, 5] [1, 1, 1, 1, 1]
        : !coefficients to !single
    ```
  }];
  let arguments = !con((ins Nir_BlockType:$block), SliceArguments);
  let results = (outs Nir_BlockType:$result);
  let assemblyFormat = !strconcat("$block", SliceFormat,
      "`:` qualified(type($block)) `to` qualified(type($result))");
  let builders = [OpBuilder<(ins "::mlir::Value":$block,
                                 "::mlir::Value":$element)>];
}

def Nir_InsertSliceOp
    : Nir_Op<"insert_slice", [Pure, AllTypesMatch<["block", "result"]>]> {
  let summary = "A block with one element replaced";
  let arguments = !con((ins Nir_BlockType:$slice, Nir_BlockType:$block),
                       SliceArguments);
  let results = (outs Nir_BlockType:$result);
  let assemblyFormat = !strconcat("$slice `into` $block", SliceFormat,
      "`:` qualified(type($slice)) `into` qualified(type($block))");
  let builders = [OpBuilder<(ins "::mlir::Value":$slice, "::mlir::Value":$block,
                                 "::mlir::Value":$element)>];
}

def Nir_LoadOp : Nir_Op<"load", [Pure]> {
  let summary = "Read the entries of one element";
  let description = [{ In a buffer, the access's component is the field. }];
  let arguments = (ins Nir_Memory:$memory, Index:$element,
                       Nir_AccessAttr:$access);
  let results = (outs Nir_Tensor:$result);
  let assemblyFormat = [{
    $memory `[` $element `]` $access attr-dict `:` type($memory) `to` type($result)
  }];
}

def Nir_StoreOp : Nir_Op<"store", [MemoryEffects<[MemWrite]>]> {
  let summary = "Write or add the entries of one element";
  let arguments = (ins Nir_Tensor:$value, Nir_Memory:$memory, Index:$element,
                       Nir_AccessAttr:$access);
  let assemblyFormat = [{
    $value `into` $memory `[` $element `]` $access attr-dict `:`
    type($value) `into` type($memory)
  }];
}
