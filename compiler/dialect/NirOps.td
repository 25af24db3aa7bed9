// The operations of NektarIR.

include "NirBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Nir_Op<string mnemonic, list<Trait> traits = []>
    : Op<Nir_Dialect, mnemonic, traits # [NativeOpTrait<"BoundedTensors">]> {
  let hasVerifier = 1;
}

def Nir_Tensor : Type<StaticShapeTensorOf<[F64]>.predicate,
                      "static tensor of f64", "::mlir::RankedTensorType">;
def Nir_Table : Type<And<[Nir_Tensor.predicate, HasAnyRankOfPred<[2]>]>,
                     "matrix of f64", "::mlir::RankedTensorType">;
def Nir_Vector : Type<And<[Nir_Tensor.predicate, HasAnyRankOfPred<[1]>]>,
                      "vector of f64", "::mlir::RankedTensorType">;
def Nir_Entries : AnyTypeOf<[Nir_BlockType, Nir_Tensor]>;
def Nir_Factors : AnyTypeOf<[Nir_BlockType, Nir_Vector]>;
def Nir_Buffer : Type<MemRefRankOf<[F64], [3]>.predicate, "3D memref of f64",
                      "::mlir::MemRefType">;
def Nir_Memory : AnyTypeOf<[Nir_ArrayType, Nir_Buffer]>;

// `Key: %values : types`, as the bracketed operations write their operands.
class Clause<string key, string name> {
  string text = " `" # key # "` `` `:` $" # name #
                " `:` qualified(type($" # name # ")) ";
  string optional = " (`" # key # "` `` `:` $" # name #
                    "^ `:` qualified(type($" # name # ")))? ";
}
defvar ScaleClause = " (`Scale` `` `:` custom<Scale>($scale)^)? ";
class Bracketed<list<string> clauses, string result = "result"> {
  string text = "`[`" # !interleave(clauses, "") #
                "`` custom<Close>(attr-dict) `->` " #
                "qualified(type($" # result # "))";
}

include "NirMemoryOps.td"
include "NirCoreOps.td"
include "NirShorthandOps.td"
