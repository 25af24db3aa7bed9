// Builds one kernel of a program at the level of forms.

#ifndef NEKC_IRGEN_KERNELBUILDER_H
#define NEKC_IRGEN_KERNELBUILDER_H

#include "dialect/KernelInfo.h"
#include "irgen/BlockBuilder.h"
#include "program/Program.h"

#include <map>

namespace nekc {

class KernelBuilder {
public:
  /// Fills `function`, which is empty. Arguments are added as they are needed.
  KernelBuilder(const Program &program, mlir::func::FuncOp function,
                nir::KernelInfo info);

  // Call one of these, once.
  void buildApply(const Operator &op, const Operator::Part &part);
  void buildJacobian();
  void buildNodes(const Element &element);

private:
  /// A function's index and one of its components.
  using Component = std::pair<int, int>;

  mlir::Value argument(nir::SlotKind kind, int index = 0);
  nir::BlockType functionType(Component component);
  nir::AccessAttr functionAccess(Component component, bool isOutput);
  const Element &elementOf(int function) const;

  /// Solves with the function's mass matrix, if the part has one on that side.
  mlir::Value solveMass(mlir::Value dofs, int function,
                        Operator::InverseMass side);
  mlir::Value gatherFunction(Component component);
  mlir::Value gatherCoordinate(int component, std::optional<int> vertex = {});
  /// The nodes' coordinates, less those of vertex 0.
  mlir::Value gatherRelativeCoordinate(int component);
  void scatterPlain(mlir::Value values, int component);

  /// The values of expressions at the points of a rule, or once per element.
  mlir::ValueRange buildValues(llvm::ArrayRef<algebra::Expr> roots,
                               const std::optional<Rule> &rule,
                               bool collocated = false);
  /// The values of leaves that differ only in their direction.
  llvm::SmallVector<mlir::Value> buildLeaves(const Leaf &leaf,
                                             llvm::ArrayRef<int> directions,
                                             const std::optional<Rule> &rule,
                                             bool collocated);
  mlir::Value buildMeasure(int index);
  mlir::Value gatherSide(int faceSet, const Rule &rule);
  nir::AccessAttr traceAccess(int exchange, int component, const Rule &rule,
                              bool isMapped);
  mlir::Value gatherTrace(const Leaf &leaf, const Rule &rule);
  void scatterTraces(llvm::ArrayRef<Integral> integrals);
  mlir::ValueRange buildTermValues(const Integral &integral);
  nir::TermAttr buildTerm(const Term &term, const Integral &integral,
                          int row = 0, int column = 0);

  using Contributions = std::map<Component, llvm::SmallVector<mlir::Value>>;
  Contributions integrate(llvm::ArrayRef<Integral> integrals);
  Contributions buildDiagonals(llvm::ArrayRef<Integral> integrals);
  void scatterOutputs(const Operator &op, Contributions contributions);
  void buildMatrix(const Operator &op, llvm::ArrayRef<Integral> integrals);
  void finish();

  const Program &program;
  const Block &block;
  mlir::func::FuncOp function;
  BlockBuilder builder;
  nir::KernelInfo info;
  Operator::InverseMass massSide = Operator::InverseMass::None;
  llvm::ArrayRef<Mass> masses;
  /// Each is gathered, and solved for, once.
  std::map<Component, mlir::Value> gathered;
  std::map<int, mlir::Value> measured;
};

} // namespace nekc

#endif // NEKC_IRGEN_KERNELBUILDER_H
