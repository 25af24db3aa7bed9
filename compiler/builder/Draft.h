// The function that an `IRGenerator` is building.

#ifndef NEKC_BUILDER_DRAFT_H
#define NEKC_BUILDER_DRAFT_H

#include "builder/Scalar.h"
#include "irgen/BlockBuilder.h"

#include "mlir/IR/OwningOpRef.h"

#include <deque>
#include <variant>

namespace nekc::ir {

/// What a block's entries are; neither, for one value an element.
using Entries = std::variant<std::monostate, Element, Rule>;

class Draft {
public:
  explicit Draft(Shape shape);

  /// These two throw unless their argument exists on this shape.
  Element checked(const Element &element) const;
  Rule checked(const Rule &rule) const;

  nir::BlockType typeOf(nir::BlockType like, const Entries &entries) const;
  mlir::Value valueOf(Block block) const { return find(block).value; }
  const Entries &entriesOf(Block block) const { return find(block).entries; }
  const Element &elementOf(Block block) const;
  const Rule &ruleOf(Block block) const;

  /// Names a result. If its operation is invalid, removes that and throws.
  Block accept(mlir::Value result, Entries entries);

  mlir::Value addArray(nir::BlockType type, bool isOutput);

  /// For an expression that stands for such entries.
  Scalar scalarOf(algebra::Expr expr, const Entries &entries);
  /// Throws if `root` uses values at other points. Types do not tell all rules
  /// apart.
  void requirePointsOf(const Rule &rule, algebra::Expr root) const;
  algebra::Expr exprOf(Scalar scalar);
  static Scalar apply(algebra::Op op, llvm::ArrayRef<Scalar> operands);

  /// The function, and a `Kernel::Function` called `entry` that calls it.
  std::string print(llvm::StringRef entry);

  /// Of each input, or each output: its values an element.
  std::vector<int64_t> sizes(bool ofOutputs);

  mlir::MLIRContext context;
  mlir::OwningOpRef<mlir::func::FuncOp> function;
  BlockBuilder builder;
  nir::PointwiseGraph graph;

private:
  struct Named {
    mlir::Value value;
    Entries entries;
  };

  const Named &find(Block block) const;

  Shape shape;
  std::deque<Named> blocks;
  std::map<algebra::Expr, Rule> rulesOfExprs;
  /// By the function's arguments.
  std::vector<bool> areOutputs;
};

} // namespace nekc::ir

#endif // NEKC_BUILDER_DRAFT_H
