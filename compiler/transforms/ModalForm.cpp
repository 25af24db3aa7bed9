#include "transforms/ModalForm.h"

#include "algebra/Calculus.h"
#include "dialect/Pointwise.h"
#include "dialect/Tables.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

template <typename FormOp>
static Evaluation evaluationOf(FormOp op, unsigned index) {
  return {op.getElement().getValue(), op.getDirections()[index],
          op.getCollocated()};
}

/// Finds what each result is tested against, if they do nothing else.
static bool matchResults(PointwiseOp op, ModalForm &form) {
  for (Value result : op.getOutputs()) {
    if (!result.hasOneUse())
      return false;
    auto user = dyn_cast<IntegrateOp>(*result.user_begin());
    if (!user || llvm::any_of(user.getValues(), [&](Value other) {
          return other.getDefiningOp() != op;
        }))
      return false;
    form.values.push_back(result);
    form.evaluations.push_back(
        evaluationOf(user, result.use_begin()->getOperandNumber()));
  }
  return true;
}

static bool areTheWeights(ValueRange tables, const Rule &rule) {
  int dim = dimension(rule.shape);
  if (std::ssize(tables) != dim)
    return false;
  // They come from the slowest direction to the fastest.
  return llvm::all_of(llvm::seq(dim), [&](int axis) {
    auto table = tables[axis].getDefiningOp<PointTableOp>();
    std::optional<Table> numbers = getConstantTable(table.getTable());
    return numbers && table.getType().getDimSize(axis) == numbers->rows &&
           numbers->values == weights(rule, dim - 1 - axis);
  });
}

std::optional<ModalForm> nir::matchModalForm(PointwiseOp op,
                                             StringRef &obstacle) {
  auto refuse = [&](StringRef reason) {
    obstacle = reason;
    return std::nullopt;
  };
  ModalForm form;
  for (Value input : op.getInputs()) {
    auto table = input.getDefiningOp<PointTableOp>();
    if (auto evaluate = input.getDefiningOp<EvaluateOp>()) {
      form.values.push_back(input);
      form.evaluations.push_back(
          evaluationOf(evaluate, cast<OpResult>(input).getResultNumber()));
    } else if (table && table.getWeights()) {
      form.weights.push_back(input);
    } else if (variesByPoint(input)) {
      return refuse("its coefficients vary within an element");
    }
  }
  if (!matchResults(op, form))
    return refuse("it is no integral");
  if (llvm::any_of(form.evaluations, [](const Evaluation &evaluation) {
        return evaluation.element.family == Family::Points;
      }))
    return refuse("it works on values at points");
  form.rule = getRule(blockType(op.getResult(0))).value();
  if (!areTheWeights(form.weights, form.rule) ||
      llvm::any_of(form.values, [&](Value value) {
        return getRule(blockType(value)) != form.rule;
      }))
    return refuse("it is no integral");

  PointwiseGraph graph;
  SmallVector<algebra::Expr> roots = graph.read(op);
  auto isLinearIn = [&](ArrayRef<Value> variables) {
    return algebra::isLinear(graph, roots, [&](unsigned leaf) {
      return llvm::is_contained(variables, graph.valueOf(leaf));
    });
  };
  if (!isLinearIn(form.values) || !llvm::all_of(form.weights, isLinearIn))
    return refuse("the cell is curved, a coefficient varies within it, or the "
                  "form is not linear");
  return form;
}

bool nir::differentiatesAtPoints(const Evaluation &evaluation,
                                 const Rule &rule) {
  const Element &element = evaluation.element;
  if (evaluation.collocated || element.family == Family::Points)
    return true;
  // Collocation is exact with more points than the degree, and pays unless the
  // modes are few.
  Triple degrees = collapsedDegrees(element);
  auto directions = llvm::seq(dimension(rule.shape));
  return llvm::all_of(directions,
                      [&](int d) { return degrees[d] < rule.counts[d]; }) &&
         llvm::any_of(directions, [&](int d) {
           return 2 * (degrees[d] + 1) > rule.counts[d];
         });
}
