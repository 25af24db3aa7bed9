// A thread per line: each applies a whole matrix in its registers, and shared
// memory turns the lines from one direction to the next.

#include "gpu/Mapping.h"
#include "gpu/Phases.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cuda;
using namespace nekc::nir;
using namespace nekc::schedule;

static constexpr int64_t kMaxThreadsPerElement = 512;
static constexpr int kPreferredThreads = 128;
/// The registers that lines may hold while other phases run.
static constexpr int64_t kMaxCarriedRegisters = 64;

namespace {

/// The workspace that some steps read and write, as ranges of entries.
struct Footprint {
  using Range = std::pair<int64_t, int64_t>;
  SmallVector<Range> reads, writes;

  static bool overlap(ArrayRef<Range> these, ArrayRef<Range> those) {
    return llvm::any_of(these, [&](Range a) {
      return llvm::any_of(those, [&](Range b) {
        return a.first < b.second && b.first < a.second;
      });
    });
  }

  bool conflictsWith(const Footprint &other) const {
    return overlap(writes, other.reads) || overlap(writes, other.writes) ||
           overlap(reads, other.writes);
  }
};

class LineMapping : public Mapping {
public:
  LineMapping(ElementLoop &loop, FloatType scalar) : Mapping(loop, scalar) {
    int64_t threads = 1;
    steps.addInRuns(loop.work, [&](ArrayRef<Operation *> run) {
      for (const Phase &phase : orderInPhases(run, loop.plans)) {
        threads =
            std::max(threads, std::min(phase.deal.count(),
                                       phase.deal.axis ? kMaxThreadsPerElement
                                                       : kWarpSize));
        steps.steps.push_back({{},
                               phase.ops,
                               phase.deal.alone != nullptr,
                               countInstructions(phase.ops, loop.plans)});
        phases.push_back(phase);
      }
    });
    size.threads = static_cast<int>(threads);
    size.preferredElements = std::max(kPreferredThreads / size.threads, 1);

    carryLines();
    planRecords(Scratch::Residence::StagedAndPadded);
    scratch->addTemporaries();
    workspace = scratch->allocate() | 1;
    for (size_t index : llvm::seq(phases.size()))
      cycles += estimateCycles(index);
    description =
        llvm::formatv("a thread per line, {0} an element, in {1} phases",
                      size.threads, phases.size());
  }

  void emit(const Batch &batch) override {
    LaneBuilder &builder = batch.builder;
    bind(batch, positionOf(batch));

    Pacer none;
    StepContext context = {builder, batch.arguments, none, loop.plans,
                           *scratch};
    for (const auto &[tensor, length] : carried)
      context.carried[tensor] = {allocatePrivate(builder, length), scalar};

    size_t next = 0;
    auto emitUpTo = [&](size_t end) {
      emitPhases(batch, context, std::exchange(next, end), end);
    };
    for (Schedule::Loop repeated : steps.loops) {
      emitUpTo(repeated.firstStep);
      builder.repeatWhile(
          repeated.iteration.getLimit(),
          [&] { return anyIsLive(batch, context, repeated.iteration); },
          [&] { emitUpTo(repeated.lastStep + 1); });
    }
    emitUpTo(phases.size());
  }

private:
  Value positionOf(const Batch &batch) const {
    return batch.builder.quotient(batch.thread, size.threads);
  }

  /// They start after a barrier.
  void emitPhases(const Batch &batch, const StepContext &context, size_t begin,
                  size_t end) {
    LaneBuilder &builder = batch.builder;
    Value line = builder.remainder(batch.thread, size.threads);
    Value isActive = batch.isActive(positionOf(batch));
    Footprint unsynchronized;
    for (size_t index : llvm::seq(begin, end)) {
      Footprint own = footprintOf(index);
      if (own.conflictsWith(unsynchronized)) {
        batch.barrier();
        unsynchronized = {};
      }
      unsynchronized.reads.append(own.reads);
      unsynchronized.writes.append(own.writes);

      Value count = builder.integer(phases[index].deal.count());
      auto body = [&](Value item) { emitItem(context, index, item); };
      builder.branch(builder.both(isActive, builder.isLess(line, count)), [&] {
        if (phases[index].deal.count() <= size.threads)
          return body(line);
        builder.loop(line, count, builder.integer(size.threads), body);
      });
    }
  }

  /// The same answer in every thread, since the steps have barriers.
  Value anyIsLive(const Batch &batch, const StepContext &context,
                  IterateOp iteration) {
    LaneBuilder &builder = batch.builder;
    std::vector<Scratch::Buffer> own = scratch->buffers;
    batch.barrier();
    LaneBuilder::Values found = {builder.isLess(builder.integer(0), 0)};
    builder.accumulate(
        batch.firstActive, batch.endActive, found, [&](Value position) {
          bind(batch, position);
          found[0] = builder.either(found[0], isLive(context, iteration));
        });
    batch.barrier();
    scratch->buffers = std::move(own);
    return found[0];
  }

  /// A line that one thread makes and later uses can stay in its registers.
  void carryLines() {
    DenseMap<Operation *, size_t> phaseOf;
    SmallVector<int64_t> held(phases.size());
    for (auto [index, phase] : llvm::enumerate(phases)) {
      for (Operation *op : phase.ops)
        phaseOf[op] = index;
      if (!phase.deal.axis || phase.deal.count() > size.threads)
        continue;
      SmallVector<Value> &carriedIn = steps.steps[index].carriedIn;
      for (Value tensor : operandsOf(phase)) {
        size_t from = phaseOf.lookup_or(tensor.getDefiningOp(), index);
        if (from == index || phases[from].deal != phase.deal ||
            steps.steps[from].loops != steps.steps[index].loops)
          continue;
        int64_t length = entryShape(tensor.getType())[*phase.deal.axis];
        auto during = MutableArrayRef(held).slice(from, index - from);
        if (registersFor(*llvm::max_element(during) + length) >
            kMaxCarriedRegisters)
          continue;
        for (int64_t &values : during)
          values += length;
        carriedIn.push_back(tensor);
        carried[tensor] = length;
      }
    }
  }

  static llvm::SetVector<Value> operandsOf(const Phase &phase) {
    llvm::SetVector<Value> operands;
    for (Operation *op : phase.ops)
      operands.insert_range(op->getOperands());
    return operands;
  }

  /// Calls `visit(tensor, isWritten)` for each one that a step has in memory.
  void forEachAccess(size_t index,
                     function_ref<void(Value, bool)> visit) const {
    const Schedule::Step &step = steps.steps[index];
    for (Value tensor : operandsOf(phases[index]))
      if (scratch->find(tensor) &&
          !llvm::is_contained(step.carriedIn, tensor) &&
          !llvm::is_contained(step.ops, tensor.getDefiningOp()))
        visit(tensor, false);
    for (Operation *op : step.ops)
      for (Value tensor : op->getResults())
        if (scratch->find(tensor))
          visit(tensor, true);
  }

  Footprint footprintOf(size_t index) const {
    Footprint footprint;
    forEachAccess(index, [&](Value tensor, bool isWritten) {
      size_t number = scratch->find(tensor)->buffer;
      const Scratch::Buffer &buffer = scratch->buffers[number];
      // Stored data is outside the workspace; set-up may read back what it
      // wrote.
      Footprint::Range range = {buffer.offset, buffer.offset + buffer.size};
      if (buffer.size == 0)
        range = {-1, isWritten || !tensor.getDefiningOp<LoadOp>() ? 0 : -1};
      (isWritten ? footprint.writes : footprint.reads).push_back(range);
    });
    return footprint;
  }

  double estimateCycles(size_t index) {
    const Deal &deal = phases[index].deal;
    int64_t accesses = 0;
    forEachAccess(index, [&](Value tensor, bool) {
      accesses += entryCount(tensor.getType());
    });
    // Each listed term reads its input, its factor and half a word of index.
    if (deal.alone)
      loop.plans[cast<SweepOp>(deal.alone)].forEachTerm(
          [&](int64_t, int64_t, double) { accesses += 3; });
    double busy =
        static_cast<double>(deal.count()) /
        static_cast<double>(llvm::alignTo(deal.count(), size.threads));
    return std::max(static_cast<double>(steps.steps[index].instructions) /
                        kArithmeticRate,
                    static_cast<double>(accesses) / kAccessRate) /
           std::sqrt(busy);
  }

  /// LLVM turns this into registers, since all its indices are constant.
  Value allocatePrivate(LaneBuilder &builder, int64_t length) const {
    OpBuilder::InsertionGuard guard(builder);
    Value count = builder.integer(length);
    builder.setInsertionPointAfterValue(count);
    return LLVM::AllocaOp::create(
        builder, builder.getType<LLVM::LLVMPointerType>(), scalar, count);
  }

  void emitItem(const StepContext &context, size_t index, Value item) const {
    LaneBuilder &builder = context.builder;
    const Deal &deal = phases[index].deal;
    builder.setLoc(phases[index].ops.front()->getLoc());
    if (deal.alone)
      return emitSweepEntry(context, cast<SweepOp>(deal.alone), item);

    SmallVector<Value> indices;
    for (auto [extent, stride] :
         llvm::zip_equal(deal.lines, computeStrides(deal.lines)))
      indices.push_back(
          builder.remainder(builder.quotient(item, stride), extent));
    if (deal.axis)
      indices[*deal.axis] = nullptr;
    emitStraightLine(context, steps.steps[index], indices);
  }

  std::vector<Phase> phases;
  /// The lengths of the lines that stay in registers.
  llvm::MapVector<Value, int64_t> carried;
};

} // namespace

std::unique_ptr<Mapping> cuda::mapLines(ElementLoop &loop, FloatType scalar,
                                        const Device &, std::string &) {
  return std::make_unique<LineMapping>(loop, scalar);
}
