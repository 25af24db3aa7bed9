// Dense tables: a warp takes 16 elements as the rows of its matrix products,
// and loops over tiles of 8 points.
//
// The first product leaves all components of a point in one thread, so D runs
// in registers, and its results are the second product's operands as they
// stand.

#include "gpu/DenseForm.h"
#include "gpu/Mapping.h"

#include "gpu/WarpProduct.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cuda;
using namespace nekc::nir;
using namespace nekc::schedule;

/// Of a thread's 255, those for the fragments that live through the loop.
static constexpr int64_t kMaxFragmentRegisters = 160;
/// With the inputs held too, ptxas fetches far ahead, and needs more room.
static constexpr int64_t kMaxRegistersWithInputs = 112;
/// Without tensor cores, a multiply-add needs a quarter of a load or a shuffle.
static constexpr double kShuffledRate = 2 * kAccessRate;

static int64_t tilesOf(Value tensor) {
  return llvm::divideCeilSigned(entryCount(tensor.getType()), kTileColumns);
}

namespace {

using Link = DenseForm::Link;
using Stage = DenseForm::Stage;

/// The code of one batch, for one thread.
class DenseEmitter {
public:
  /// `views` has, for the thread's two elements, each tensor that is in memory.
  using Views = DenseMap<Value, std::array<View, 2>>;

  DenseEmitter(const Batch &batch, const DenseForm &form, const Views &views,
               std::array<Value, 2> isActive, bool tensorCores,
               bool holdsInputs)
      : batch(batch), builder(batch.builder), form(form), views(views),
        isActive(isActive), quarter(builder.remainder(batch.thread, 4)),
        product(builder, builder.remainder(batch.thread, kWarpSize),
                tensorCores),
        holdsInputs(holdsInputs) {}

  void emit() {
    for (Value tensor : form.sums) {
      firstSum[tensor] = sums.size();
      sums.append(4 * tilesOf(tensor), builder.number(0));
    }
    for (const Stage &stage : form.stages)
      emitStage(stage);

    // The results take the place of the inputs.
    batch.barrier();
    for (Value tensor : form.sums)
      for (int64_t tile : llvm::seq(tilesOf(tensor)))
        write(tensor, builder.integer(tile), sumOf(tensor, tile));
  }

private:
  MutableArrayRef<Value> sumOf(Value tensor, int64_t tile) {
    return MutableArrayRef(sums).slice(firstSum.at(tensor) + 4 * tile, 4);
  }

  /// The entry that a part of a result fragment holds.
  Value entryOf(Value tile, int part) {
    return builder.plus(builder.plus(builder.times(tile, kTileColumns),
                                     builder.times(quarter, 2)),
                        part % 2);
  }

  /// Past the end the last entry repeats: it is harmless, and meets zeros.
  Value clamp(Value entry, Value tensor) {
    return builder.smaller(entry,
                           builder.integer(entryCount(tensor.getType()) - 1));
  }

  void write(Value tensor, Value tile, ArrayRef<Value> fragment) {
    for (int part : llvm::seq(4)) {
      Value entry = entryOf(tile, part);
      builder.branch(
          builder.both(isActive[part / 2],
                       builder.isLess(entry, entryCount(tensor.getType()))),
          [&] {
            builder.write(fragment[part],
                          builder.shift(views.at(tensor)[part / 2], entry));
          });
    }
  }

  Fragment readInput(Value tensor, Value tile) {
    Fragment a;
    for (int part : llvm::seq(4)) {
      Value entry =
          builder.plus(builder.plus(builder.times(tile, kTileColumns), quarter),
                       int64_t{part / 2} * 4);
      a[part] = builder.read(
          builder.shift(views.at(tensor)[part % 2], clamp(entry, tensor)));
    }
    return a;
  }

  /// Tile (i, j) is number i * columns + j; `entry` takes (i, j, row, column).
  Value packTable(int64_t rows, int64_t columns,
                  function_ref<double(int, int, int, int)> entry) {
    std::vector<double> table;
    for (int i : llvm::seq(static_cast<int>(rows)))
      for (int j : llvm::seq(static_cast<int>(columns)))
        product.pack(
            [&](int row, int column) { return entry(i, j, row, column); },
            table);
    return builder.constantArray(table);
  }

  Value forwardTable(const Link &link) {
    Table matrix = form.matrixOf(link);
    return packTable(tilesOf(link.result), tilesOf(link.source),
                     [&](int i, int j, int k, int n) {
                       int point =
                           std::min(i * kTileColumns + n, matrix.rows - 1);
                       int dof = j * kTileColumns + k;
                       return dof < matrix.columns ? matrix(point, dof) : 0.0;
                     });
  }

  Value backwardTable(const Link &link) {
    Table matrix = form.matrixOf(link);
    return packTable(tilesOf(link.source), tilesOf(link.result),
                     [&](int i, int j, int k, int n) {
                       int point = i * kTileColumns + columnOfResult(k);
                       int dof = j * kTileColumns + n;
                       return point < matrix.columns && dof < matrix.rows
                                  ? matrix(dof, point)
                                  : 0.0;
                     });
  }

  void emitStage(const Stage &stage) {
    PointwiseOp function = stage.function;
    builder.setLoc(function.getLoc());
    held.clear();
    if (holdsInputs)
      for (const Link &link : stage.forward)
        for (int64_t tile : llvm::seq(tilesOf(link.source)))
          if (!held.contains({link.source, tile}))
            held[{link.source, tile}] =
                readInput(link.source, builder.integer(tile));

    builder.accumulate(
        builder.integer(0), builder.integer(tilesOf(function.getResult(0))),
        sums, [&](Value tile) {
          DenseMap<Value, Fragment> fragments = multiplyForward(stage, tile);
          applyFunction(function, tile, fragments);
          multiplyBackward(stage, tile, fragments);
        });
  }

  DenseMap<Value, Fragment> multiplyForward(const Stage &stage, Value tile) {
    DenseMap<Value, Fragment> fragments;
    llvm::MapVector<Value, SmallVector<Link>> bySource;
    for (const Link &link : stage.forward) {
      fragments[link.result].fill(builder.number(0));
      bySource[link.source].push_back(link);
    }
    for (const auto &[source, links] : bySource) {
      auto tables = llvm::map_to_vector(
          links, [&](const Link &link) { return forwardTable(link); });
      LaneBuilder::Values partial;
      for (const Link &link : links)
        llvm::append_range(partial, fragments[link.result]);
      auto addTile = [&](Value inner, const Fragment &input) {
        SmallVector<Value> a = product.prepare(input);
        for (auto [index, table] : llvm::enumerate(tables))
          product.multiplyAdd(
              a, table,
              builder.plus(builder.times(tile, tilesOf(source)), inner),
              MutableArrayRef(partial).slice(4 * index, 4));
      };
      if (holdsInputs)
        for (int64_t inner : llvm::seq(tilesOf(source)))
          addTile(builder.integer(inner), held.at({source, inner}));
      else
        builder.accumulate(
            builder.integer(0), builder.integer(tilesOf(source)), partial,
            [&](Value inner) { addTile(inner, readInput(source, inner)); });
      for (auto [index, link] : llvm::enumerate(links))
        std::copy_n(&partial[4 * index], 4, fragments[link.result].begin());
    }
    return fragments;
  }

  /// An operand that no product gives, at one point of one of the two elements.
  Value readOperand(Value operand, ArrayRef<int64_t> points, Value point,
                    int half) {
    if (!isa<TensorType>(operand.getType()))
      return batch.arguments.uniform(operand);
    SmallVector<int64_t> shape = entryShape(operand.getType());
    Value entry = builder.integer(0);
    if (ArrayRef(shape) == points)
      entry = point;
    else if (variesByPoint(operand))
      for (auto [extent, stride] :
           llvm::zip_equal(shape, computeStrides(points)))
        entry = builder.plus(
            builder.times(entry, extent),
            builder.remainder(builder.quotient(point, stride), extent));
    if (auto table = operand.getDefiningOp<PointTableOp>())
      return builder.tableEntry(table.getTable(), entry);
    return builder.read(builder.shift(views.at(operand)[half], entry));
  }

  void applyFunction(PointwiseOp function, Value tile,
                     DenseMap<Value, Fragment> &fragments) {
    SmallVector<int64_t> points = entryShape(function.getType(0));
    for (int part : llvm::seq(4)) {
      Value point = clamp(entryOf(tile, part), function.getResult(0));
      auto inputs =
          llvm::map_to_vector(function.getInputs(), [&](Value operand) {
            return fragments.contains(operand)
                       ? fragments[operand][part]
                       : readOperand(operand, points, point, part / 2);
          });
      for (auto [result, value] : llvm::zip_equal(
               function.getOutputs(), emitPointwise(builder, function, inputs)))
        fragments[result][part] = value;
    }
    for (Value result : function.getOutputs())
      if (views.contains(result))
        write(result, tile, fragments[result]);
  }

  void multiplyBackward(const Stage &stage, Value tile,
                        DenseMap<Value, Fragment> &fragments) {
    for (const Link &link : stage.backward) {
      SmallVector<Value> a =
          product.prepare(resultAsOperand(fragments[link.source]));
      Value table = backwardTable(link);
      int64_t count = tilesOf(link.result);
      for (int64_t outer : llvm::seq(count))
        product.multiplyAdd(a, table,
                            builder.plus(builder.times(tile, count), outer),
                            sumOf(link.result, outer));
    }
  }

  const Batch &batch;
  LaneBuilder &builder;
  const DenseForm &form;
  const Views &views;
  std::array<Value, 2> isActive;
  /// The t of lane 4 g + t.
  Value quarter;
  WarpProduct product;
  bool holdsInputs;
  DenseMap<std::pair<Value, int64_t>, Fragment> held;
  /// The accumulators of all results, and where each tensor's begin.
  LaneBuilder::Values sums;
  DenseMap<Value, size_t> firstSum;
};

class DenseMapping : public Mapping {
public:
  DenseMapping(ElementLoop &loop, FloatType scalar, DenseForm dense,
               bool tensorCores)
      : Mapping(loop, scalar), form(std::move(dense)),
        tensorCores(tensorCores) {
    // The sums are written only once all inputs have been read.
    steps.steps.resize(2);
    for (Operation *op : loop.work)
      steps.steps[form.sums.contains(op->getResult(0))].ops.push_back(op);
    planRecords(Scratch::Residence::Staged);
    // Four lanes read four entries of an element, and the next four the next's.
    workspace = static_cast<int64_t>(llvm::alignTo(scratch->allocate(), 8, 4));
    size = {kWarpSize, kTileRows, 4 * kTileRows};
    estimate();
    description = tensorCores
                      ? "dense tables on FP64 tensor cores, 16 elements a warp"
                      : "dense tables by multiply-adds, 16 elements a warp";
  }

  void emit(const Batch &batch) override {
    LaneBuilder &builder = batch.builder;
    Value warp = builder.quotient(batch.thread, kWarpSize);
    Value row = builder.plus(
        builder.times(warp, kTileRows),
        builder.quotient(builder.remainder(batch.thread, kWarpSize), 4));
    DenseEmitter::Views views;
    std::array<Value, 2> isActive;
    for (int half : {0, 1}) {
      Value position = builder.plus(row, half * kTileRows / 2);
      isActive[half] = batch.isActive(position);
      bind(batch, position);
      for (const Record &record : loop.records)
        for (Operation *op : record.ops) {
          Value tensor = Record::tensorOf(op);
          views[tensor][half] = scratch->flatViewOf(builder, tensor);
        }
    }
    DenseEmitter(batch, form, views, isActive, tensorCores, holdsInputs).emit();

    // Unrolled, the loops would have ptxas load whole tables into registers.
    auto rolled = LLVM::LoopAnnotationAttr::get(
        builder.getContext(), {}, {}, {},
        LLVM::LoopUnrollAttr::get(builder.getContext(),
                                  builder.getBoolAttr(true), {}, {}, {}, {}, {},
                                  {}),
        {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {});
    builder.getBlock()->walk(
        [&](scf::ForOp loop) { loop->setAttr("loop_annotation", rolled); });
  }

private:
  void estimate() {
    int64_t tileProducts = 0, inputs = 0, widest = 0;
    for (const Stage &stage : form.stages) {
      DenseSet<Value> sources, results;
      int64_t stageInputs = 0;
      for (const Link &link : stage.forward) {
        results.insert(link.result);
        if (sources.insert(link.source).second)
          stageInputs += 4 * tilesOf(link.source);
      }
      for (const Link &link :
           llvm::concat<const Link>(stage.forward, stage.backward))
        tileProducts += tilesOf(link.source) * tilesOf(link.result);
      inputs = std::max(inputs, stageInputs);
      // Each other operand is held for both of the thread's elements.
      PointwiseOp function = stage.function;
      widest = std::max<int64_t>(
          widest, int64_t{2} * (results.size() + function.getNumOperands()));
      cycles +=
          static_cast<double>(countInstructions({stage.function}, loop.plans)) /
          kArithmeticRate;
    }
    cycles += static_cast<double>(tileProducts * kTileColumns * kTileColumns) /
              (tensorCores ? kTensorRate : kShuffledRate);

    int64_t sums = 0;
    for (Value tensor : form.sums)
      sums += 4 * tilesOf(tensor);
    fitsRegisters = registersFor(sums + widest) <= kMaxFragmentRegisters;
    holdsInputs = tensorCores && registersFor(sums + widest + inputs) <=
                                     kMaxRegistersWithInputs;
  }

  DenseForm form;
  bool tensorCores;
  /// Whether the inputs' fragments stay in registers through the loop.
  bool holdsInputs = false;
};

} // namespace

std::unique_ptr<Mapping> cuda::mapDense(ElementLoop &loop, FloatType scalar,
                                        const Device &device,
                                        std::string &obstacle) {
  std::optional<DenseForm> form = DenseForm::match(loop, obstacle);
  if (!form)
    return nullptr;
  return std::make_unique<DenseMapping>(loop, scalar, std::move(*form),
                                        device.tensorCores && scalar.isF64());
}
