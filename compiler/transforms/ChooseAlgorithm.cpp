// Chooses between points and modes by counting instructions.

#include "dialect/Choice.h"
#include "dialect/KernelInfo.h"
#include "transforms/LinePlan.h"
#include "transforms/ModalForm.h"
#include "transforms/Passes.h"
#include "transforms/Utilities.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

namespace nekc::nir {
#define GEN_PASS_DEF_CHOOSEALGORITHM
#include "transforms/Passes.h.inc"
} // namespace nekc::nir

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

/// From DoFs to values, or to a derivative in collapsed coordinates.
static Chain pointChain(const Evaluation &evaluation, const Rule &rule) {
  if (isTabulated(evaluation.direction, rule))
    return toPoints(evaluation, rule);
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

static int64_t estimateCost(const ModalForm &form, ArrayRef<Chain> chains) {
  llvm::MapVector<Operation *, std::vector<size_t>> byFunction;
  int64_t cost = 0;
  for (Value value : form.values) {
    size_t index = form.evaluationOf.at(value);
    Operation *function = value.getDefiningOp<EvaluateOp>();
    byFunction[function ? function : *value.user_begin()].push_back(index);
    // A few multiply-adds of the pointwise function for each value.
    cost +=
        int64_t{2} * llvm::product_of(chains[index].back().lines.resultShape);
  }
  // Components are alike.
  std::map<std::vector<size_t>, int64_t> counts;
  for (const auto &[function, own] : byFunction)
    ++counts[own];
  for (const auto &[own, count] : counts)
    cost += count * estimateCost(llvm::map_to_vector(own, [&](size_t index) {
              return ArrayRef(chains[index]);
            }));
  return cost;
}

namespace {

struct ChooseAlgorithmPass
    : nir::impl::ChooseAlgorithmBase<ChooseAlgorithmPass> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    const std::string wanted = getChoice(function, "nir.algorithm", algorithm);
    if (failed(checkAlgorithm(function, wanted)))
      return signalPassFailure();
    for (PointwiseOp op : function.getOps<PointwiseOp>()) {
      auto integral = llvm::find_if(op->getUsers(), llvm::IsaPred<IntegrateOp>);
      // Faces have no choice.
      if (op.getAlgorithm() || integral == op->user_end() ||
          cast<IntegrateOp>(*integral).getFace())
        continue;
      auto [choice, reason] = choose(op, wanted);
      op.setAlgorithm(choice);
      addNote(function, "algorithm",
              (choice == "modes" ? "orthonormal modes"
               : isProduct(ruleOf(cast<IntegrateOp>(*integral)))
                   ? "sum factorisation at the points"
                   : "dense tables at the points") +
                  Twine(", because ") + reason);
    }
  }

  std::pair<StringRef, std::string> choose(PointwiseOp op, StringRef wanted) {
    StringRef obstacle;
    std::optional<ModalForm> form = matchModalForm(op, obstacle);
    if (!form)
      return {"points", obstacle.str()};
    if (wanted != "auto")
      return {wanted, "it was asked for"};

    if (maxSparseDofs != 0 && !isTensor(form->rule.shape) &&
        llvm::any_of(form->evaluations, [&](const Evaluation &entry) {
          return dofCount(entry.element) > maxSparseDofs;
        }))
      return {"points", "the target is slow at large sparse matrices"};

    auto pointChains =
        llvm::map_to_vector(form->evaluations, [&](const Evaluation &entry) {
          return pointChain(entry, form->rule);
        });
    int64_t points = estimateCost(*form, pointChains);
    int64_t modes = estimateCost(
        *form, toOrthonormalModes(form->rule, form->evaluations, form->uses));
    return {modes < points ? "modes" : "points",
            llvm::formatv("modes take about {0} instructions and points {1}",
                          modes, points)};
  }
};

} // namespace
