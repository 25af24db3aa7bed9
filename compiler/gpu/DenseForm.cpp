#include "gpu/DenseForm.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cuda;
using namespace nekc::nir;

/// 32 MB of tables, in f64.
static constexpr int64_t kMaxTableEntries = int64_t{1} << 22;

static bool isLinear(Value tensor) {
  return isa_and_present<SweepOp, AddOp>(tensor.getDefiningOp());
}

/// The operands of a sweep or a sum, apart from the table.
static OperandRange termsOf(Operation *op) {
  return op->getOperands().drop_front(isa<SweepOp>(op));
}

std::optional<DenseForm> DenseForm::match(schedule::ElementLoop &loop,
                                          std::string &obstacle) {
  auto refuse = [&](StringRef reason) {
    obstacle = reason;
    return std::nullopt;
  };
  if (!loop.loop.getOps<IterateOp>().empty())
    return refuse("it iterates");
  DenseForm form(loop.plans);
  int64_t entries = 0;
  auto link = [&](Value source, Value result) {
    entries += entryCount(source.getType()) * entryCount(result.getType());
    return Link{source, result};
  };

  for (Operation *op : loop.work) {
    auto function = dyn_cast<PointwiseOp>(op);
    if (!function) {
      llvm::SetVector<Value> all;
      for (Value term : termsOf(op))
        if (isLinear(term))
          all.insert_range(form.sources.at(term));
        else
          all.insert(term);
      form.sources[op->getResult(0)] = std::move(all);
      continue;
    }
    Stage &stage = form.stages.emplace_back(Stage{function, {}, {}});
    for (Value operand :
         llvm::SetVector<Value>(llvm::from_range, function.getInputs())) {
      if (operand.getDefiningOp<PointwiseOp>())
        return refuse("one pointwise function feeds another");
      for (Value source : form.sources.lookup(operand)) {
        if (!source.getDefiningOp<LoadOp>())
          return refuse("one pointwise function feeds another");
        if (operand.getType() != function.getType(0))
          return refuse("a transform's result is repeated over the points");
        stage.forward.push_back(link(source, operand));
      }
    }
  }

  for (StoreOp store : loop.loop.getOps<StoreOp>())
    for (Value source : form.sources.lookup(store.getValue())) {
      auto *stage = llvm::find_if(form.stages, [&](const Stage &candidate) {
        return candidate.function == source.getDefiningOp();
      });
      if (stage == form.stages.end())
        return refuse("a result passes no pointwise function");
      stage->backward.push_back(link(source, store.getValue()));
      form.sums.insert(store.getValue());
    }
  if (entries > kMaxTableEntries)
    return refuse("its dense tables would have over 4 million entries");
  return form;
}

Table DenseForm::matrixOf(const Link &link) const {
  int columns = static_cast<int>(entryCount(link.source.getType()));
  Table matrix(static_cast<int>(entryCount(link.result.getType())), columns);
  if (link.result == link.source) {
    for (int index : llvm::seq(columns))
      matrix(index, index) = 1;
    return matrix;
  }

  Operation *op = link.result.getDefiningOp();
  for (auto [index, term] : llvm::enumerate(termsOf(op))) {
    if (term != link.source && !sources.lookup(term).contains(link.source))
      continue;
    Table inner = matrixOf({link.source, term});
    auto addRow = [&](int64_t out, int64_t in, double factor) {
      for (int column : llvm::seq(columns))
        matrix(static_cast<int>(out), column) +=
            factor * inner(static_cast<int>(in), column);
    };
    if (auto sweep = dyn_cast<SweepOp>(op); sweep && index == 0)
      (*plans)[sweep].forEachTerm(addRow);
    else
      for (int row : llvm::seq(matrix.rows))
        addRow(row, row, 1);
  }
  return matrix;
}
