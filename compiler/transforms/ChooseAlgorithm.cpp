// Chooses between points and modes by counting instructions.

#include "dialect/KernelInfo.h"
#include "transforms/LinePlan.h"
#include "transforms/ModalForm.h"
#include "transforms/Passes.h"
#include "transforms/Utilities.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace nekc::nir {
#define GEN_PASS_DEF_CHOOSEALGORITHM
#include "transforms/Passes.h.inc"
} // namespace nekc::nir

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

/// From DoFs to values, or to a derivative in collapsed coordinates.
static Chain toPoints(const Evaluation &evaluation, const Rule &rule) {
  const Element &element = evaluation.element;
  bool atPoints = differentiatesAtPoints(evaluation, rule);
  Chain chain = toProductModes(element);
  for (const Stage &stage : stages(productModes(element), rule.counts))
    chain.push_back(
        {factorTable(element, rule, stage.direction,
                     !atPoints && stage.direction == evaluation.direction),
         stage.lines});
  if (atPoints && evaluation.direction != kValue)
    chain.push_back({collocationDerivative(rule, evaluation.direction),
                     {chain.back().lines.resultShape, 0, {}}});
  return chain;
}

/// Chains of one function share the sweeps that they begin with.
static int64_t estimateCost(const ModalForm &form, ArrayRef<Chain> chains) {
  llvm::MapVector<Operation *, SmallVector<ArrayRef<Sweep>>> counted;
  int64_t cost = 0;
  for (auto [value, chain] : llvm::zip_equal(form.values, chains)) {
    Operation *function = value.getDefiningOp<EvaluateOp>();
    auto &prefixes = counted[function ? function : *value.user_begin()];
    for (size_t length : llvm::seq_inclusive<size_t>(1, chain.size())) {
      ArrayRef<Sweep> prefix = ArrayRef(chain).take_front(length);
      if (llvm::is_contained(prefixes, prefix))
        continue;
      prefixes.push_back(prefix);
      cost += estimateCost(prefix.back());
    }
    // A few multiply-adds of the pointwise function for each value.
    cost += 2 * llvm::product_of(chain.back().lines.resultShape);
  }
  return cost;
}

namespace {

struct ChooseAlgorithmPass
    : nir::impl::ChooseAlgorithmBase<ChooseAlgorithmPass> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(checkChoice(function, "algorithm", algorithm,
                           {"auto", "points", "modes"})))
      return signalPassFailure();
    for (PointwiseOp op : function.getOps<PointwiseOp>()) {
      if (op.getAlgorithm() ||
          llvm::none_of(op->getUsers(), llvm::IsaPred<IntegrateOp>))
        continue;
      auto [choice, reason] = choose(op);
      op.setAlgorithm(choice);
      addNote(function, "algorithm",
              (choice == "modes" ? "orthonormal modes"
                                 : "sum factorisation at the points") +
                  Twine(", because ") + reason);
    }
  }

  std::pair<StringRef, std::string> choose(PointwiseOp op) {
    StringRef obstacle;
    std::optional<ModalForm> form = matchModalForm(op, obstacle);
    if (!form)
      return {"points", obstacle.str()};
    if (algorithm != "auto")
      return {algorithm, "it was asked for"};

    if (maxSparseDofs != 0 && !isTensor(form->rule.shape) &&
        llvm::any_of(form->evaluations, [&](const Evaluation &entry) {
          return dofCount(entry.element) > maxSparseDofs;
        }))
      return {"points", "the target is slow at large sparse matrices"};

    auto pointChains =
        llvm::map_to_vector(form->evaluations, [&](const Evaluation &entry) {
          return toPoints(entry, form->rule);
        });
    int64_t points = estimateCost(*form, pointChains);
    int64_t modes =
        estimateCost(*form, toOrthonormalModes(form->rule, form->evaluations));
    return {modes < points ? "modes" : "points",
            llvm::formatv("modes take about {0} instructions and points {1}",
                          modes, points)};
  }
};

} // namespace
