#include "schedule/SweepPlan.h"

#include "dialect/Tables.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::schedule;

/// Beyond these many instructions, unrolled code loses to a loop over a table:
/// soon if the matrix is dense, since the loop then wastes nothing.
static constexpr int64_t kMaxUnrolledDense = 256;
static constexpr int64_t kMaxUnrolled = 800;

/// The same for all of a kernel's sweeps that have no loop around their code,
/// and the length up to which one of them is unrolled regardless.
static constexpr int64_t kMaxUnrolledInAll = 4000;
static constexpr int64_t kAlwaysUnrolled = 100;

/// So many sweeps over one dense table of this length are faster in one loop.
static constexpr int kMinSharers = 3;
static constexpr int64_t kMinSharedSize = 64;

/// The inputs of a line that sixteen registers hold, and the sums that they do.
static constexpr int kMaxHeldInputs = 13;
static constexpr int kClusterRows = 8;

int64_t Group::lineCount() const {
  int64_t count = 1;
  for (const Repeat &repeat : repeats)
    count *= repeat.count;
  return count;
}

void Group::forEachLine(function_ref<void(int64_t, int64_t)> visit) const {
  for (int64_t line : llvm::seq(lineCount())) {
    int64_t inShift = 0, outShift = 0;
    for (const Repeat &repeat : repeats) {
      inShift += line % repeat.count * repeat.inStep;
      outShift += line % repeat.count * repeat.outStep;
      line /= repeat.count;
    }
    visit(inShift, outShift);
  }
}

static std::vector<int> multiples(int64_t count, int64_t step) {
  std::vector<int> values;
  for (int64_t index : llvm::seq(count))
    values.push_back(static_cast<int>(index * step));
  return values;
}

/// In the direction of the table, as if the sweep were not transposed.
static std::vector<Group> groupsOf(nir::SweepOp op) {
  std::vector<Group> groups;
  if (std::optional<uint32_t> axis = op.getAxis()) {
    SmallVector<int64_t> shape = nir::entryShape(op.getType());
    int64_t outer = llvm::product_of(ArrayRef(shape).take_front(*axis));
    int64_t inner = llvm::product_of(ArrayRef(shape).drop_front(*axis + 1));
    int64_t rows = op.getTable().getType().getDimSize(0);
    int64_t columns = op.getTable().getType().getDimSize(1);
    Group &group = groups.emplace_back();
    group.in = multiples(columns, inner);
    group.out = multiples(rows, inner);
    group.repeats = {{outer, columns * inner, rows * inner}, {inner, 1, 1}};
    group.columns = multiples(columns, 1);
    return groups;
  }
  for (auto lines : op.getGroupsAttr().getAsRange<nir::LinesAttr>()) {
    Group &group = groups.emplace_back();
    group.in = lines.getIn().asArrayRef();
    group.out = lines.getOut().asArrayRef();
    group.repeats = {{lines.getCount(), lines.getInStep(), lines.getOutStep()}};
    group.columns = lines.getColumns().asArrayRef();
  }
  return groups;
}

static std::vector<std::vector<int>> clustersOf(const LinePlan &plan) {
  int rows = static_cast<int>(plan.rows.size()),
      columns = static_cast<int>(plan.inputPartners.size());
  if (columns <= kMaxHeldInputs || plan.instructions() > kMaxUnrolled)
    return {};
  Table pattern(rows, columns);
  for (int row : llvm::seq(rows))
    for (const LinePlan::Term &term : plan.rows[row])
      pattern(row, term.column) = 1;
  int height =
      llvm::divideCeilSigned(rows, llvm::divideCeilSigned(rows, kClusterRows));
  std::vector<std::vector<int>> clusters;
  for (auto [index, row] : llvm::enumerate(clusterRows(pattern, height)))
    (index % height == 0 ? clusters.emplace_back() : clusters.back())
        .push_back(row);
  return clusters;
}

static std::vector<Group> planGroups(nir::SweepOp op,
                                     const std::optional<Table> &numbers) {
  const bool transposed = op.getTransposed();
  std::vector<Group> groups = groupsOf(op);
  for (Group &group : groups) {
    if (transposed) {
      std::swap(group.in, group.out);
      for (Group::Repeat &repeat : group.repeats)
        std::swap(repeat.inStep, repeat.outStep);
    }
    if (numbers) {
      group.matrix = submatrix(*numbers, group.columns, transposed);
      group.plan = planLine(group.matrix);
      group.clusters = clustersOf(group.plan);
      continue;
    }
    group.matrix = Table(static_cast<int>(group.out.size()),
                         static_cast<int>(group.in.size()));
    llvm::fill(group.matrix.values, 1);
    group.plan = planWithoutButterflies(group.matrix);
  }
  return groups;
}

SweepPlan::SweepPlan(nir::SweepOp op)
    : table(op.getTable()), transposed(op.getTransposed()) {
  std::optional<Table> numbers = nir::getConstantTable(table);
  isConstant = numbers.has_value();
  storage = std::make_shared<std::vector<Group>>(planGroups(op, numbers));
  groups = *storage;
  for (const Group &group : groups) {
    int64_t size = group.plan.instructions();
    allInstructions += group.lineCount() * size;
    lineInstructions += size;
    isTooLong |= size > kMaxUnrolledDense &&
                 3 * size > 2 * std::ssize(group.matrix.values);
  }
  isTooLong |= lineInstructions > kMaxUnrolled;
}

int64_t SweepPlan::flops() const {
  int64_t count = 0;
  for (const Group &group : groups)
    count += group.lineCount() * group.plan.flops();
  return count;
}

void SweepPlan::forEachTerm(
    function_ref<void(int64_t, int64_t, double)> visit) const {
  for (const Group &group : groups)
    group.forEachLine([&](int64_t inShift, int64_t outShift) {
      for (int row : llvm::seq(group.matrix.rows))
        for (int column : llvm::seq(group.matrix.columns))
          if (double factor = group.matrix(row, column); factor != 0)
            visit(group.out[row] + outShift, group.in[column] + inShift,
                  factor);
    });
}

SweepPlan &SweepPlans::planOf(nir::SweepOp op) {
  if (auto known = plans.find(op); known != plans.end())
    return known->second;
  const SweepPlan *&model =
      models[{op.getTable(), op->getAttrDictionary(), op.getType()}];
  SweepPlan &plan =
      plans.emplace(op, model ? *model : SweepPlan(op)).first->second;
  plan.prefersLoops = false;
  model = &plan;
  return plan;
}

/// Whether a loop over the nonzero rows and columns would waste little.
static bool isOneDenseLine(const SweepPlan &plan) {
  const Group &group = plan.groups.front();
  if (plan.groups.size() > 1 || group.lineCount() > 1 ||
      plan.codeSize() < kMinSharedSize)
    return false;
  BitVector rows(group.matrix.rows), columns(group.matrix.columns);
  for (int row : llvm::seq(group.matrix.rows))
    for (int column : llvm::seq(group.matrix.columns))
      if (group.matrix(row, column) != 0) {
        rows.set(row);
        columns.set(column);
      }
  return int64_t{2} * rows.count() * columns.count() <= 3 * plan.codeSize();
}

void SweepPlans::limitUnrolling(ArrayRef<Operation *> ops) {
  auto sweeps = llvm::map_to_vector(
      llvm::make_filter_range(ops, llvm::IsaPred<nir::SweepOp>),
      llvm::CastTo<nir::SweepOp>);
  DenseMap<std::pair<Value, Attribute>, int> uses;
  for (nir::SweepOp sweep : sweeps)
    ++uses[{sweep.getTable(), sweep->getAttrDictionary()}];

  SmallVector<SweepPlan *> candidates;
  int64_t total = 0;
  for (nir::SweepOp sweep : sweeps) {
    SweepPlan &plan = planOf(sweep);
    plan.prefersLoops =
        uses[{sweep.getTable(), sweep->getAttrDictionary()}] >= kMinSharers &&
        isOneDenseLine(plan);
    if (plan.isLarge() || plan.codeSize() <= kAlwaysUnrolled ||
        plan.instructions() > 2 * plan.codeSize())
      continue;
    total += plan.codeSize();
    candidates.push_back(&plan);
  }
  for (SweepPlan *plan : candidates)
    plan->prefersLoops |= total > kMaxUnrolledInAll;
}
