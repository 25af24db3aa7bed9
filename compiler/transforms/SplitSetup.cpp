// Splits each apply kernel into one that stores values and one that reads them.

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
                                       ArrayRef<Slot> slots) {
  bool hasInput = llvm::any_of(
      slots, [](Slot slot) { return slot.kind == SlotKind::Input; });
  DenseSet<Value> values;
  for (auto [slot, argument] : llvm::zip(slots, function.getArguments()))
    if (slot.kind == (hasInput ? SlotKind::Input : SlotKind::Field))
      values.insert(argument);
  for (Operation &op : function.getOps())
    if (llvm::any_of(op.getOperands(),
                     [&](Value operand) { return values.contains(operand); }))
      values.insert_range(op.getResults());
  return values;
}

/// Keeps only the writes to stored data, or only the others, and the arguments
/// that those need.
static void keepPart(func::FuncOp function, KernelInfo info) {
  bool isSetup = info.role == KernelRole::Setup;
  for (ScatterOp scatter : collect<ScatterOp>(function))
    if ((scatter.getArray() == function.getArguments().back()) != isSetup)
      scatter.erase();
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

namespace {

class Splitter {
public:
  Splitter(func::FuncOp function, StringRef policy, KernelInfo info)
      : function(function), policy(policy), info(std::move(info)),
        inputs(findInputValues(function, this->info.slots)) {}

  /// Returns the set-up kernel, which is in no module yet, or null.
  func::FuncOp split() {
    auto classify = [&](Value value) { return this->classify(value); };
    CutPlanner planner(graph, classify);
    SmallVector<std::pair<PointwiseOp, StorageCut>> cuts;
    for (PointwiseOp op : function.getOps<PointwiseOp>()) {
      StorageCut cut = choose(planner, op);
      if (cut.crossings.empty())
        continue;
      record += std::ssize(cut.perElement) +
                std::ssize(cut.perPoint) * entryCount(op.getType(0));
      cuts.emplace_back(op, std::move(cut));
    }
    if (cuts.empty())
      return nullptr;

    info.slots.push_back({SlotKind::Stored, 0});
    info.storedValues = record;
    (void)function.insertArgument(function.getNumArguments(),
                                  ArrayType::get(function.getContext()), {},
                                  function.getLoc());
    SmallVector<PointwiseOp> replacements;
    for (auto &[op, cut] : cuts)
      replacements.push_back(rewrite(op, cut));
    for (auto [entry, replacement] : llvm::zip_equal(cuts, replacements))
      entry.first->replaceAllUsesWith(replacement);
    return separate();
  }

private:
  Varies classify(Value value) const {
    if (inputs.contains(value))
      return Varies::ByInput;
    if (isa<BlockType>(value.getType()))
      return variesByPoint(value) ? Varies::ByData : Varies::ByElement;
    return variesByPoint(value) ? Varies::ByPoint : Varies::None;
  }

  StorageCut choose(CutPlanner &planner, PointwiseOp op) {
    SmallVector<Expr> roots = graph.read(op);
    int64_t points = entryCount(op.getType(0));
    StorageCut written = planner.cutAsWritten(roots, points);
    if (written.crossings.empty())
      return written;
    std::optional<StorageCut> linear = planner.cutCoefficients(roots, points);

    bool takeLinear = linear && (policy == "auto" ? linear->cost <= written.cost
                                                  : policy == "coefficients");
    std::string reason = "it was asked for";
    if (!linear)
      reason = "the function is not linear in its input";
    else if (policy == "auto")
      reason = llvm::formatv("coefficients cost {0:f0} flops a point and the "
                             "function as written {1:f0}, memory included",
                             linear->cost, written.cost);
    const StorageCut &cut = takeLinear ? *linear : written;
    info.notes.emplace_back(
        "cut",
        llvm::formatv("{0}, storing {1} values a point and {2} an "
                      "element, because {3}",
                      takeLinear ? "coefficients" : "as written",
                      cut.perPoint.size(), cut.perElement.size(), reason));
    return cut;
  }

  /// Writes values to the stored data, point by point, and reads them back.
  void store(ImplicitLocOpBuilder &builder, ArrayRef<Expr> values,
             BlockType type, DenseMap<Expr, Expr> &loaded) {
    if (values.empty())
      return;
    Value array = function.getArguments().back();
    int count = static_cast<int>(values.size());
    PointwiseOp computed = graph.build(builder, builder.getLoc(), type, values);
    for (int index : llvm::seq(count)) {
      auto access =
          AccessAttr::get(builder.getContext(), static_cast<int>(record),
                          /*component=*/0, offset + index, /*stride=*/count,
                          /*interleave=*/0, /*mappable=*/false,
                          /*addable=*/false);
      ScatterOp::create(builder, computed.getResult(index), array, access);
      loaded[values[index]] =
          graph.operand(GatherOp::create(builder, type, array, access));
    }
    offset += count * static_cast<int>(entryCount(type));
  }

  PointwiseOp rewrite(PointwiseOp op, const StorageCut &cut) {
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
    PointwiseOp result = graph.build(builder, op.getLoc(), type, roots);
    for (auto [value, old] :
         llvm::zip_equal(result.getOutputs(), op.getOutputs()))
      value.setType(old.getType());
    return result;
  }

  func::FuncOp separate() {
    func::FuncOp setup = function.clone();
    StringRef stem = function.getName();
    stem.consume_back("_apply");
    setup.setName((stem + "_setup").str());
    keepPart(function, info);
    info.role = KernelRole::Setup;
    info.notes.clear();
    keepPart(setup, info);
    return setup;
  }

  func::FuncOp function;
  StringRef policy;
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
    if (failed(checkChoice(module, "cut", cut,
                           {"auto", "recompute", "written", "coefficients"})))
      return signalPassFailure();
    for (func::FuncOp function : collect<func::FuncOp>(module)) {
      std::optional<KernelInfo> info = getKernelInfo(function);
      if (!info || info->role != KernelRole::Apply || info->storedValues != 0)
        continue;
      if (cut == "recompute")
        addNote(function, "cut", "nothing is stored, because it was asked for");
      else if (func::FuncOp setup = Splitter(function, cut, *info).split())
        OpBuilder(function).insert(setup);
    }
  }
};

} // namespace
