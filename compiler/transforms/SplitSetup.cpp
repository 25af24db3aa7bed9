// Splits each apply kernel into one that stores values and one that reads them.

#include "dialect/Choice.h"
#include "dialect/KernelInfo.h"
#include "transforms/Passes.h"
#include "transforms/StorageCut.h"
#include "transforms/Utilities.h"

#include "llvm/Support/FormatVariadic.h"

namespace nekc::nir {
#define GEN_PASS_DEF_SPLITSETUP
#include "transforms/Passes.h.inc"
} // namespace nekc::nir

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;
using algebra::Expr;

/// The values that change from one application to the next. An operator with no
/// input is applied again when its fields change, so they take that part.
static DenseSet<Value> findInputValues(func::FuncOp function,
                                       ArrayRef<Slot> slots,
                                       bool storesFields) {
  bool hasInput = llvm::any_of(
      slots, [](Slot slot) { return slot.kind == SlotKind::Input; });
  DenseSet<Value> values;
  for (auto [slot, argument] : llvm::zip(slots, function.getArguments()))
    if (llvm::is_contained(
            {SlotKind::Input, SlotKind::OwnTraces, SlotKind::NeighbourTraces},
            slot.kind) ||
        (slot.kind == SlotKind::Field && !(hasInput && storesFields)))
      values.insert(argument);
  for (Operation &op : function.getOps())
    if (llvm::any_of(valuesUsedBy(&op),
                     [&](Value operand) { return values.contains(operand); }))
      values.insert_range(op.getResults());
  return values;
}

/// Set-up may need what it also stores, such as the nodes' positions.
static void forwardStoredValues(func::FuncOp function) {
  DenseMap<Attribute, Value> written;
  for (Operation *user : function.getArguments().back().getUsers())
    if (auto scatter = dyn_cast<ScatterOp>(user))
      written[scatter.getAccess()] = scatter.getBlock();
  for (Operation *user : function.getArguments().back().getUsers())
    if (auto gather = dyn_cast<GatherOp>(user))
      gather.replaceAllUsesWith(written.at(gather.getAccess()));
}

/// Keeps only the writes to stored data, or only the others, and the arguments
/// that those need.
static void keepPart(func::FuncOp function, KernelInfo info) {
  bool isSetup = info.role == KernelRole::Setup;
  if (isSetup)
    forwardStoredValues(function);
  for (Operation &op : llvm::make_early_inc_range(function.getOps()))
    if (isa<ScatterOp, MatrixOp>(op) &&
        (op.getOperands().back() == function.getArguments().back()) != isSetup)
      op.erase();
  eraseDeadOperations(function);

  BitVector unused(function.getNumArguments());
  std::vector<Slot> slots;
  for (auto [index, slot] : llvm::enumerate(info.slots))
    if (!function.getArgument(index).use_empty() ||
        (!isSetup && slot.kind == SlotKind::Input))
      slots.push_back(slot);
    else
      unused.set(index);
  (void)function.eraseArguments(unused);
  info.slots = slots;
  setKernelInfo(function, info);
}

static bool isEvaluation(Operation *op) {
  auto sweep = dyn_cast<SweepOp>(op);
  return sweep ? !sweep.getTransposed() : isa<BwdOp>(op);
}

/// Roughly the flops of a transform on one element.
static double transformCost(Operation *op) {
  auto entriesOf = [](Value value) {
    return static_cast<double>(entryCount(value.getType()));
  };
  double flops = 0;
  if (auto sweep = dyn_cast<SweepOp>(op))
    return 2 * entriesOf(sweep) *
           static_cast<double>(sweep.getTable().getType().getDimSize(1));
  if (auto derivative = dyn_cast<StandardDerivOp>(op))
    for (int64_t extent : derivative.getBlock().getType().getExtents())
      flops += entriesOf(derivative.getBlock()) * static_cast<double>(extent);
  if (auto bwd = dyn_cast<BwdOp>(op)) {
    // Each sweep trades one direction's modes for its points.
    ArrayRef<int64_t> modes = bwd.getBlock().getType().getExtents();
    int64_t entries = llvm::product_of(modes);
    for (auto [from, to] : llvm::zip_equal(modes, bwd.getType().getExtents())) {
      entries = entries / from * to;
      flops += static_cast<double>(entries * (2 * from - 1));
    }
  }
  return flops;
}

namespace {

/// The cuts of all of a kernel's pointwise functions.
struct Plan {
  std::vector<std::pair<PointwiseOp, StorageCut>> cuts;
  std::vector<std::string> notes;
  /// Flops an element, memory included, of all that plans can differ in.
  double cost = 0;
  bool recomputes = false;
  bool recomputesCollapsed = false;
};

class Splitter {
public:
  Splitter(func::FuncOp function, SplitSetupOptions options, KernelInfo info)
      : function(function), options(std::move(options)), info(std::move(info)),
        inputs(findInputValues(function, this->info.slots,
                               this->options.cut != "recompute")) {}

  /// Returns the set-up kernel, which is in no module yet, or null.
  func::FuncOp split() {
    Plan plan = choosePlan();
    auto &cuts = plan.cuts;
    if (cuts.empty())
      return nullptr;
    for (const std::string &note : plan.notes)
      info.notes.emplace_back("cut", note);
    for (auto &[op, cut] : cuts)
      record += std::ssize(cut.perElement) +
                std::ssize(cut.perPoint) * entryCount(op.getType(0));

    info.slots.push_back({SlotKind::Stored, 0});
    info.storedValues = record;
    (void)function.insertArgument(function.getNumArguments(),
                                  ArrayType::get(function.getContext()), {},
                                  function.getLoc());
    SmallVector<SmallVector<Value>> replacements;
    for (auto &[op, cut] : cuts)
      replacements.push_back(rewrite(op, cut));
    for (auto [entry, replacement] : llvm::zip_equal(cuts, replacements))
      entry.first->replaceAllUsesWith(replacement);
    return separate();
  }

private:
  bool isGathered(Value value, SlotKind kind) const {
    auto gather = value.getDefiningOp<GatherOp>();
    auto array = gather ? dyn_cast<BlockArgument>(gather.getArray()) : nullptr;
    return array && info.slots[array.getArgNumber()].kind == kind;
  }

  /// Whether apply would add the coordinates of a vertex to something.
  bool storesPosition(const Plan &plan) const {
    for (const StorageCut &cut : llvm::make_second_range(plan.cuts))
      for (Expr expr : cut.perElement)
        if (graph[expr].op == algebra::Op::Leaf &&
            isGathered(graph.valueOf(graph[expr].leaf), SlotKind::Coordinates))
          return true;
    return false;
  }

  Varies classify(Value value, bool recompute) const {
    if (inputs.contains(value))
      return Varies::ByInput;
    if (!isa<BlockType>(value.getType()))
      return variesByPoint(value) ? Varies::ByPoint : Varies::None;
    if (isGathered(value, SlotKind::Sides))
      return Varies::ByElement | Varies::BySide;
    if (isGathered(value, SlotKind::Coordinates) ||
        isGathered(value, SlotKind::FixedTraces))
      return Varies::ByPosition |
             (variesByPoint(value) ? Varies::ByData : Varies::ByElement);
    if (!variesByPoint(value))
      return Varies::ByElement;
    return recompute && !value.getDefiningOp<GatherOp>() ? Varies::ByInput
                                                         : Varies::ByData;
  }

  Plan choosePlan() {
    Plan stored = makePlan(false);
    if (options.cut != "auto" && options.cut != "recompute")
      return stored;
    Plan recomputed = makePlan(true);
    // Ragged sweeps are slow, and in f32 the chain rule amplifies their
    // rounding.
    if (!recomputed.recomputes ||
        (options.cut == "auto" && recomputed.recomputesCollapsed))
      return stored;
    if (options.single && storesPosition(recomputed)) {
      stored.notes.emplace_back("nothing is recomputed, because x would lose "
                                "its digits in f32 far from the origin");
      return stored;
    }
    std::string reason = "it was asked for";
    if (options.cut == "auto")
      reason =
          llvm::formatv("recomputing costs {0:f0} flops an element and storing "
                        "{1:f0}, memory included",
                        recomputed.cost, stored.cost);
    if (options.cut == "auto" && stored.cost <= recomputed.cost) {
      stored.notes.push_back("nothing is recomputed, because " + reason);
      return stored;
    }
    recomputed.notes = {
        "geometry and fields are recomputed at each point, because " + reason};
    return recomputed;
  }

  /// Goes back from the outputs, through what apply would still compute.
  Plan makePlan(bool recompute) {
    auto classifier = [&](Value value) { return classify(value, recompute); };
    CutPlanner planner(graph, classifier, options.flopsPerValue,
                       options.single);
    Plan plan;
    DenseSet<Value> needed;
    for (Operation &op : llvm::reverse(function.front())) {
      if (!isa<ScatterOp, MatrixOp>(op) &&
          llvm::none_of(op.getResults(),
                        [&](Value result) { return needed.contains(result); }))
        continue;
      if (auto pointwise = dyn_cast<PointwiseOp>(op)) {
        StorageCut cut = chooseCut(planner, pointwise, plan);
        plan.cost +=
            cut.cost * static_cast<double>(entryCount(pointwise.getType(0)));
        needed.insert_range(cut.operands);
        if (!cut.crossings.empty())
          plan.cuts.emplace_back(pointwise, std::move(cut));
        continue;
      }
      needed.insert_range(valuesUsedBy(&op));
      if (double cost = transformCost(&op);
          cost > 0 && !inputs.contains(op.getResult(0))) {
        plan.cost += cost;
        plan.recomputes = true;
        plan.recomputesCollapsed |=
            isa<BwdOp>(op) && !isTensor(blockType(op.getResult(0)).getCell());
      }
    }
    return plan;
  }

  StorageCut chooseCut(CutPlanner &planner, PointwiseOp op, Plan &plan) {
    SmallVector<Expr> roots = graph.read(op);
    int64_t points = entryCount(op.getType(0));
    StorageCut written = planner.cutAsWritten(roots, points);
    if (written.crossings.empty())
      return written;
    std::optional<StorageCut> linear = planner.cutCoefficients(roots, points);

    bool isForced = options.cut == "written" || options.cut == "coefficients";
    bool takeLinear = linear && (isForced ? options.cut == "coefficients"
                                          : linear->cost <= written.cost);
    std::string reason = "it was asked for";
    if (!linear)
      reason = "the function is not linear in its input";
    else if (!isForced)
      reason = llvm::formatv("coefficients cost {0:f0} flops a point and the "
                             "function as written {1:f0}, memory included",
                             linear->cost, written.cost);
    const StorageCut &cut = takeLinear ? *linear : written;
    plan.notes.push_back(llvm::formatv(
        "{0}, storing {1} a point and {2} an element, because {3}",
        takeLinear ? "coefficients" : "as written", cut.perPoint.size(),
        cut.perElement.size(), reason));
    return cut;
  }

  /// Writes values to the stored data, point by point, and reads them back.
  void store(ImplicitLocOpBuilder &builder, ArrayRef<Expr> values,
             BlockType type, DenseMap<Expr, Expr> &loaded) {
    if (values.empty())
      return;
    Value array = function.getArguments().back();
    int count = static_cast<int>(values.size());
    int points = static_cast<int>(entryCount(type));
    PointwiseOp computed = graph.build(builder, builder.getLoc(), type, values);
    for (int index : llvm::seq(count)) {
      auto access = AccessAttr::get(
          builder.getContext(), static_cast<int>(record),
          /*component=*/0, offset + index * (options.planar ? points : 1),
          /*stride=*/options.planar ? 1 : count,
          /*interleave=*/0, /*mappable=*/false,
          /*addable=*/false, /*order=*/nullptr);
      ScatterOp::create(builder, computed.getResult(index), array, access);
      loaded[values[index]] =
          graph.operand(GatherOp::create(builder, type, array, access));
    }
    offset += count * points;
  }

  SmallVector<Value> rewrite(PointwiseOp op, const StorageCut &cut) {
    ImplicitLocOpBuilder builder(op.getLoc(), op);
    BlockType type = blockType(op.getResult(0));
    DenseMap<Expr, Expr> loaded;
    store(builder, cut.perElement, perElementType(type.withField(0)), loaded);
    store(builder, cut.perPoint, type, loaded);

    DenseMap<Expr, Expr> replacements;
    for (Expr expr : graph.reachable(cut.roots))
      if (auto crossing = cut.crossings.find(expr);
          crossing != cut.crossings.end())
        replacements[expr] = graph.mul(crossing->second.factor,
                                       loaded.at(crossing->second.stored));
    std::vector<Expr> roots =
        algebra::substitute(graph, cut.roots, [&](Expr expr) {
          auto found = replacements.find(expr);
          return found == replacements.end() ? std::nullopt
                                             : std::optional(found->second);
        });
    SmallVector<Value> results =
        graph.build(builder, op.getLoc(), type, roots).getOutputs();
    for (auto [value, old, root] :
         llvm::zip_equal(results, op.getOutputs(), roots)) {
      value.setType(old.getType());
      // Stored coefficients go straight to their transform.
      if (graph[root].op == algebra::Op::Leaf &&
          llvm::all_of(old.getUsers(), isEvaluation) &&
          graph.valueOf(graph[root].leaf).getType() == old.getType())
        value = graph.valueOf(graph[root].leaf);
    }
    return results;
  }

  func::FuncOp separate() {
    func::FuncOp setup = function.clone();
    StringRef stem = function.getName();
    stem.consume_back("_apply");
    setup.setName((stem + "_setup").str());
    // On a GPU it gets a schedule of its own.
    setup->removeAttr("nir.gpu_schedule");
    setup->removeAttr("nir.gpu_elements");
    keepPart(function, info);
    info.role = KernelRole::Setup;
    info.notes.clear();
    keepPart(setup, info);
    return setup;
  }

  func::FuncOp function;
  SplitSetupOptions options;
  KernelInfo info;
  DenseSet<Value> inputs;
  PointwiseGraph graph;
  /// Stored values an element, and how many of them have their place.
  int64_t record = 0;
  int offset = 0;
};

struct SplitSetupPass : nir::impl::SplitSetupBase<SplitSetupPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto checkCut = [](Operation *op, StringRef value) {
      return checkChoice(op, "cut", value,
                         {"auto", "recompute", "written", "coefficients"});
    };
    if (failed(checkCut(module, cut)))
      return signalPassFailure();
    for (func::FuncOp function : collect<func::FuncOp>(module)) {
      std::optional<KernelInfo> info = getKernelInfo(function);
      if (!info || info->role != KernelRole::Apply || info->storedValues != 0)
        continue;
      const std::string wanted = getChoice(function, "nir.cut", cut);
      if (failed(checkCut(function, wanted)))
        return signalPassFailure();
      if (func::FuncOp setup =
              Splitter(function, {wanted, flopsPerValue, planar, single}, *info)
                  .split())
        OpBuilder(function).insert(setup);
    }
  }
};

} // namespace
