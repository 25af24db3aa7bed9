// The nir dialect.

#ifndef NEKC_DIALECT_NIR_H
#define NEKC_DIALECT_NIR_H

#include "element/Factorization.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace nekc {

// NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for this name.
llvm::hash_code hash_value(const Element &element);
// NOLINTNEXTLINE(readability-identifier-naming)
llvm::hash_code hash_value(const Rule &rule);

namespace nir {

/// What a block's entries are in one direction.
enum class Kind : uint8_t {
  Modified,
  Orthogonal,
  Lagrange,
  Modes,
  Gll,
  Gauss,
  Radau,
  Listed
};

inline bool isHierarchical(Kind kind) {
  return kind == Kind::Modified || kind == Kind::Orthogonal;
}

/// The most entries that one field of one element may have.
inline constexpr int64_t kMaxEntries = 1 << 20;
/// The most entries of an element matrix.
inline constexpr int64_t kMaxMatrixEntries = 1 << 22;
/// The largest table of a Lagrange pyramid has two thirds as many.
inline constexpr int64_t kMaxTensorEntries = 1 << 24;

mlir::LogicalResult verifyBoundedTensors(mlir::Operation *op);
mlir::LogicalResult verifyOnOneElement(mlir::Operation *op);

} // namespace nir
} // namespace nekc

namespace mlir::OpTrait {

template <typename ConcreteType>
class BoundedTensors : public TraitBase<ConcreteType, BoundedTensors> {
public:
  static LogicalResult verifyTrait(Operation *op) {
    return nekc::nir::verifyBoundedTensors(op);
  }
};

template <typename ConcreteType>
class OnOneElement : public TraitBase<ConcreteType, OnOneElement> {
public:
  static LogicalResult verifyTrait(Operation *op) {
    return nekc::nir::verifyOnOneElement(op);
  }
};

} // namespace mlir::OpTrait

#include "dialect/NirDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "dialect/NirTypes.h.inc"

#define GET_ATTRDEF_CLASSES
#include "dialect/NirAttributes.h.inc"

#define GET_OP_CLASSES
#include "dialect/NirOps.h.inc"

namespace nekc::nir {

/// The row-major extents of one field on one element, for a block or a tensor.
/// A number has none.
llvm::SmallVector<int64_t> entryShape(mlir::Type type);
int64_t entryCount(mlir::Type type);

/// Whether a pointwise operand or result differs from point to point.
inline bool variesByPoint(mlir::Value value) {
  return entryCount(value.getType()) > 1;
}

inline BlockType blockType(mlir::Value value) {
  return mlir::cast<BlockType>(value.getType());
}

/// A block like `like` that holds an element's DoFs, a rule's points, the
/// coefficients of a product basis, or an array of any other coefficients.
BlockType dofType(BlockType like, const Element &element);
BlockType pointsType(BlockType like, const Rule &rule);
BlockType modesType(BlockType like, const ModeSet &modes);
BlockType arrayType(BlockType like, llvm::ArrayRef<int> shape);

/// The points to which tables, one per direction, take coefficients.
BlockType pointsType(BlockType coefficients, mlir::ValueRange bases);

/// A block like `like` with one value per element.
BlockType perElementType(BlockType like);

/// The rule whose points a block holds, if it is one that can be built.
std::optional<Rule> getRule(BlockType type, ElementAttr nodes = {},
                            FaceAttr face = {});

/// What names a rule beside the type of its points; null where it need not.
ElementAttr nodesOf(mlir::MLIRContext *context, const Rule &rule);
FaceAttr faceOf(mlir::MLIRContext *context, const Rule &rule);

/// The rule of an evaluation or an integration.
template <typename FormOp>
Rule ruleOf(FormOp op) {
  return getRule(blockType(op.getValues()[0]), op.getNodesAttr(),
                 op.getFaceAttr())
      .value();
}

/// The two sides of a term.
Evaluation testOf(TermAttr term);
Evaluation trialOf(TermAttr term);

} // namespace nekc::nir

#endif // NEKC_DIALECT_NIR_H
