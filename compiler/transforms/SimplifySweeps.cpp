// Algebra on sweeps.

#include "dialect/Tables.h"
#include "transforms/Passes.h"
#include "transforms/Utilities.h"

#include "mlir/IR/Iterators.h"
#include "llvm/ADT/MapVector.h"

namespace nekc::nir {
#define GEN_PASS_DEF_SIMPLIFYSWEEPS
#include "transforms/Passes.h.inc"
} // namespace nekc::nir

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

static bool isIdentity(SweepOp sweep) {
  if (!sweep.getAxis() || sweep.getInit() ||
      sweep.getInput().getType() != sweep.getType())
    return false;
  std::optional<Table> table = getConstantTable(sweep.getTable());
  return table && llvm::all_of(llvm::enumerate(table->values), [&](auto entry) {
           return entry.value() == (entry.index() % (table->columns + 1) == 0);
         });
}

namespace {

/// Rebuilds one sum with as few sweeps as linearity allows.
class SumRewriter {
public:
  explicit SumRewriter(AddOp root) : builder(root.getLoc(), root) {}

  Value sum(ValueRange terms) {
    Type type = terms[0].getType();
    Terms sorted;
    collectTerms(terms, sorted);

    // All inner sums first, so that the sweeps of one level stay together.
    auto inputs = llvm::map_to_vector(sorted.sweeps, [&](auto &entry) {
      auto values = llvm::map_to_vector(
          entry.second, [](SweepOp sweep) { return sweep.getInput(); });
      return values.size() == 1 ? values[0] : sum(values);
    });
    Value total = sorted.others.empty()
                      ? Value()
                      : buildSum(builder, type, sorted.others);
    for (auto [entry, input] : llvm::zip_equal(sorted.sweeps, inputs)) {
      SweepOp model = entry.second.front();
      total = SweepOp::create(builder, model.getLoc(), type, model.getTable(),
                              input, total, model.getTransposedAttr(),
                              model.getAxisAttr(), model.getGroupsAttr());
    }
    return total;
  }

private:
  struct Terms {
    /// By table, lines and input type.
    llvm::MapVector<std::tuple<Value, Attribute, Type>, SmallVector<SweepOp>>
        sweeps;
    SmallVector<Value> others;
  };

  /// A term with other users stays, or it would be computed twice.
  static void collectTerms(ValueRange values, Terms &terms) {
    for (Value value : values) {
      Operation *op = value.hasOneUse() ? value.getDefiningOp() : nullptr;
      if (auto add = dyn_cast_if_present<AddOp>(op)) {
        collectTerms(add.getBlocks(), terms);
      } else if (auto sweep = dyn_cast_if_present<SweepOp>(op)) {
        if (sweep.getInit())
          collectTerms(sweep.getInit(), terms);
        terms
            .sweeps[{sweep.getTable(), sweep->getAttrDictionary(),
                     sweep.getInput().getType()}]
            .push_back(sweep);
      } else {
        terms.others.push_back(value);
      }
    }
  }

  ImplicitLocOpBuilder builder;
};

struct SimplifySweepsPass : nir::impl::SimplifySweepsBase<SimplifySweepsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    for (SweepOp sweep : collect<SweepOp>(function))
      if (isIdentity(sweep))
        sweep.replaceAllUsesWith(sweep.getInput());

    // Last first: a sum takes in the sums that feed it, and leaves them dead.
    eraseDeadOperations(function);
    function.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
      auto add = dyn_cast<AddOp>(op);
      if (add && isa<TensorType>(add.getType()) && !add->use_empty())
        add.replaceAllUsesWith(SumRewriter(add).sum(add.getBlocks()));
      if (isa<AddOp, SweepOp>(op) && op->use_empty())
        op->erase();
    });
    eraseDeadOperations(function);
  }
};

} // namespace
