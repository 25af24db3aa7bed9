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

static void addValue(ModalForm &form, Value value,
                     const Evaluation &evaluation) {
  size_t index =
      llvm::find(form.evaluations, evaluation) - form.evaluations.begin();
  if (index == form.evaluations.size()) {
    form.evaluations.push_back(evaluation);
    form.uses.push_back(0);
  }
  ++form.uses[index];
  form.values.push_back(value);
  form.evaluationOf[value] = index;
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
    addValue(form, result,
             evaluationOf(user, result.use_begin()->getOperandNumber()));
  }
  return true;
}

static bool isLinearIn(PointwiseOp op, ArrayRef<Value> variables) {
  PointwiseGraph graph;
  SmallVector<algebra::Expr> roots = graph.read(op);
  return algebra::isLinear(graph, roots, [&](unsigned leaf) {
    return llvm::is_contained(variables, graph.valueOf(leaf));
  });
}

static bool isWeights(Value value) {
  auto table = value.getDefiningOp<PointTableOp>();
  return table && table.getWeights();
}

std::optional<SmallVector<Value>> nir::matchWeights(PointwiseOp op,
                                                    const Rule &rule) {
  if (rule.family == PointFamily::Nodes)
    return std::nullopt;
  SmallVector<Value> tables = llvm::filter_to_vector(op.getInputs(), isWeights);
  std::vector<std::vector<double>> factors = weightFactors(rule);
  for (auto [axis, factor] : llvm::enumerate(factors)) {
    // Each factor takes a table that no other has taken.
    auto *found = std::find_if(
        tables.begin() + std::min(axis, tables.size()), tables.end(),
        [&](Value value) {
          auto table = value.getDefiningOp<PointTableOp>();
          std::optional<Table> numbers = getConstantTable(table.getTable());
          return numbers && numbers->values == factor &&
                 table.getType().getRank() == std::ssize(factors) &&
                 table.getType().getDimSize(axis) == numbers->rows;
        });
    if (found == tables.end() || !isLinearIn(op, *found))
      return std::nullopt;
    std::swap(*found, tables[axis]);
  }
  if (tables.size() != factors.size())
    return std::nullopt;
  return tables;
}

std::optional<ModalForm> nir::matchModalForm(PointwiseOp op,
                                             StringRef &obstacle) {
  auto refuse = [&](StringRef reason) {
    obstacle = reason;
    return std::nullopt;
  };
  ModalForm form;
  for (Value input : op.getInputs()) {
    if (auto evaluate = input.getDefiningOp<EvaluateOp>()) {
      addValue(form, input,
               evaluationOf(evaluate, cast<OpResult>(input).getResultNumber()));
    } else if (variesByPoint(input) && !isWeights(input)) {
      return refuse("its coefficients vary within an element");
    }
  }
  if (!matchResults(op, form))
    return refuse("it is no integral");
  if (llvm::any_of(form.evaluations, [](const Evaluation &evaluation) {
        return evaluation.element.family == Family::Points;
      }))
    return refuse("it works on values at points");
  form.rule = ruleOf(cast<IntegrateOp>(*op->user_begin()));
  std::optional<SmallVector<Value>> weights = matchWeights(op, form.rule);
  if (!weights || llvm::any_of(form.values, [&](Value value) {
        return getRule(blockType(value)) != form.rule;
      }))
    return refuse("it is no integral");
  form.weights = *weights;
  if (llvm::any_of(form.evaluations, [&](const Evaluation &evaluation) {
        return !canUseModes(form.rule, evaluation);
      }))
    return refuse("its element or its derivatives have no modes");
  if (!isLinearIn(op, form.values))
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
