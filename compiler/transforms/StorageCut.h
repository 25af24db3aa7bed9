// Where to cut a pointwise function between set-up and apply.

#ifndef NEKC_TRANSFORMS_STORAGECUT_H
#define NEKC_TRANSFORMS_STORAGECUT_H

#include "dialect/Pointwise.h"

#include "llvm/ADT/BitmaskEnum.h"

namespace nekc::nir {

/// What a value varies with, apart from params.
enum class Varies : uint8_t {
  None = 0,
  /// The reference point, in the same way on all elements.
  ByPoint = 1,
  ByElement = 2,
  /// Data that differs at each point of each element.
  ByData = 4,
  ByInput = 8,
  /// With `ByElement`: whether a face is in an integral, and on which side.
  BySide = 16,
  /// With `ByElement` or `ByData`: where the element or its neighbour lies.
  ByPosition = 32,
  LLVM_MARK_AS_BITMASK_ENUM(ByPosition)
};
LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

/// A function whose input-free parts are taken from stored values.
struct StorageCut {
  /// A node that apply takes as factor * stored.
  struct Crossing {
    algebra::Expr factor = 0;
    algebra::Expr stored = 0;
  };

  llvm::SmallVector<algebra::Expr> roots;
  llvm::DenseMap<algebra::Expr, Crossing> crossings;
  /// The distinct values that set-up computes.
  llvm::SmallVector<algebra::Expr> perElement, perPoint;
  /// The operands that apply still reads.
  llvm::SmallVector<mlir::Value> operands;
  /// Arithmetic and memory traffic of apply at one point, in flops.
  double cost = 0;
};

class CutPlanner {
public:
  CutPlanner(PointwiseGraph &graph,
             llvm::function_ref<Varies(mlir::Value)> classify,
             double flopsPerValue, bool single)
      : graph(graph), classify(classify), flopsPerValue(flopsPerValue),
        single(single) {}

  StorageCut cutAsWritten(llvm::ArrayRef<algebra::Expr> written,
                          int64_t points);

  /// Nothing unless the roots are linear in the input.
  std::optional<StorageCut> cutCoefficients(llvm::ArrayRef<algebra::Expr> roots,
                                            int64_t points);

private:
  /// A node as (what all points and elements share) * (the rest). The two must
  /// not leave the range of floating point where the node itself does not, as
  /// k^16 and k0^-16 would. So the first is one factor as it was written, times
  /// a moderate number; in f32, only that number.
  struct Label {
    Varies varies = Varies::None;
    algebra::Expr uniform = 0;
    algebra::Expr rest = 0;
  };

  void label(llvm::ArrayRef<algebra::Expr> roots);
  Label factorize(algebra::Expr expr, Varies varies);
  Label factorizeProduct(algebra::Expr expr, Varies varies);
  bool isModerate(algebra::Expr factor) const;
  bool isFaceMask(algebra::Expr condition) const;
  bool isChoice(algebra::Expr expr) const;
  /// Whether some root uses the leaf, whichever branches it takes.
  bool alwaysReach(llvm::ArrayRef<algebra::Expr> roots,
                   algebra::Expr leaf) const;
  bool has(algebra::Expr expr, Varies flags) const {
    return (labels.at(expr).varies & flags) != Varies::None;
  }
  std::vector<algebra::Expr>
  withStorableConditions(llvm::ArrayRef<algebra::Expr> roots);
  bool isStorable(algebra::Expr expr) const;

  PointwiseGraph &graph;
  llvm::function_ref<Varies(mlir::Value)> classify;
  double flopsPerValue;
  bool single;
  llvm::DenseMap<algebra::Expr, Label> labels;
};

} // namespace nekc::nir

#endif // NEKC_TRANSFORMS_STORAGECUT_H
