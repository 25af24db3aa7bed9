// Straight-line code for several operations, with their values in registers.
//
// Each entry is computed when it is first needed, which keeps few of them
// alive, and drops those that are zero or unused.

#include "dialect/Pointwise.h"
#include "schedule/LineEmitter.h"
#include "schedule/Steps.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::schedule;
using namespace nekc::nir;

namespace {

/// An entry of a tensor: 0 along the axes that loops run over.
using Index = SmallVector<int64_t>;

class StraightLine {
public:
  StraightLine(const StepContext &context, const Schedule::Step &step,
               ArrayRef<Value> loopIndices)
      : context(context), builder(context.builder), ops(step.ops),
        local(llvm::from_range, ops), carriedIn(step.carriedIn),
        loopIndices(loopIndices) {
    for (Operation *op : ops)
      for (Value operand : op->getOperands())
        if (const Scratch::Placement *placement = context.scratch.find(operand);
            placement && !isLocal(operand) &&
            !llvm::is_contained(carriedIn, operand))
          incoming[placement->buffer].insert(operand);
  }

  void emit() {
    // The last results draw the others after them.
    for (Operation *op : llvm::reverse(ops))
      for (Value tensor : op->getResults())
        if (context.scratch.find(tensor) || context.carried.contains(tensor))
          for (int64_t flat : llvm::seq(std::ssize(stateOf(tensor).entries)))
            get(tensor, indexOf(tensor, flat));
  }

private:
  struct State {
    /// The extents that are unrolled here.
    Index shape, strides;
    SmallVector<Value> entries;
    View view;
  };

  bool isLocal(Value tensor) const {
    return local.contains(tensor.getDefiningOp());
  }

  Value loopIndex(size_t axis) const {
    return axis < loopIndices.size() ? loopIndices[axis] : Value();
  }

  State &stateOf(Value tensor) {
    std::unique_ptr<State> &state = states[tensor];
    if (state)
      return *state;
    state = std::make_unique<State>();
    state->shape = entryShape(tensor.getType());
    for (auto [axis, extent] : llvm::enumerate(state->shape))
      if (loopIndex(axis))
        extent = 1;
    state->strides = computeStrides(state->shape);
    state->entries.resize(llvm::product_of(state->shape));
    return *state;
  }

  Index indexOf(Value tensor, int64_t flat) {
    return delinearize(flat, stateOf(tensor).strides);
  }

  Value &slot(Value tensor, const Index &index) {
    State &state = stateOf(tensor);
    return state.entries[linearize(index, state.strides)];
  }

  View address(Value tensor, const Index &index) {
    ArrayRef<int64_t> strides = context.scratch.find(tensor)->strides;
    View &view = stateOf(tensor).view;
    if (!view.pointer) {
      Value offset = builder.integer(0);
      for (auto [axis, extent] : llvm::enumerate(entryShape(tensor.getType())))
        if (loopIndex(axis) && extent > 1)
          offset = builder.plus(offset,
                                builder.times(loopIndex(axis), strides[axis]));
      view = builder.shift(context.scratch.viewOf(builder, tensor), offset);
    }
    return builder.shift(view, linearize(index, strides));
  }

  View carriedAddress(Value tensor, const Index &index) {
    return builder.shift(context.carried.at(tensor),
                         linearize(index, stateOf(tensor).strides));
  }

  Value get(Value tensor, const Index &index) {
    if (Value known = slot(tensor, index))
      return known;
    if (!isLocal(tensor))
      return slot(tensor, index) = fetch(tensor, index);
    TypeSwitch<Operation *>(tensor.getDefiningOp())
        .Case<SweepOp, PointwiseOp, AddOp>(
            [&](auto op) { compute(op, index); });
    return slot(tensor, index);
  }

  Value fetch(Value value, const Index &index) {
    if (llvm::is_contained(carriedIn, value))
      return builder.read(carriedAddress(value, index));
    if (context.scratch.find(value))
      return builder.read(address(value, index));
    auto table = value.getDefiningOp<PointTableOp>();
    if (!table)
      return context.arguments.uniform(value);
    Value position = builder.integer(0);
    for (auto [axis, extent] : llvm::enumerate(table.getType().getShape()))
      position = builder.plus(builder.times(position, extent),
                              loopIndex(axis) && extent > 1
                                  ? loopIndex(axis)
                                  : builder.integer(index[axis]));
    return builder.tableEntry(table.getTable(), position);
  }

  void set(Value tensor, const Index &index, Value entry) {
    slot(tensor, index) = entry;
    if (context.carried.contains(tensor))
      builder.write(entry, carriedAddress(tensor, index));
    const Scratch::Placement *placement = context.scratch.find(tensor);
    if (!placement)
      return;
    // Rescue what the store overwrites: it may yet be needed.
    if (auto found = incoming.find(placement->buffer); found != incoming.end())
      for (Value old : found->second)
        if (llvm::equal(index, stateOf(old).shape, std::less<>()))
          get(old, index);
    builder.write(entry, address(tensor, index));
  }

  void compute(AddOp op, const Index &index) {
    Value sum = builder.number(0);
    for (Value term : op.getBlocks())
      sum = builder.add(sum, get(term, index));
    set(op, index, sum);
  }

  Value initOf(SweepOp op, const Index &index) {
    return op.getInit() ? get(op.getInit(), index) : builder.number(0);
  }

  LineEmitter &lineFor(SweepOp op, const Group &group, int64_t id,
                       LineEmitter::Source input, LineEmitter::Source init) {
    std::unique_ptr<LineEmitter> &line = lines[{op, &group, id}];
    if (!line)
      line = std::make_unique<LineEmitter>(builder, context.pacer,
                                           context.plans[op], group,
                                           std::move(input), std::move(init));
    return *line;
  }

  void compute(SweepOp op, const Index &index) {
    std::optional<uint32_t> axis = op.getAxis();
    if (!axis)
      return computeListed(op, index);

    auto at = [index, axis = *axis](int64_t position) {
      Index moved = index;
      moved[axis] = position;
      return moved;
    };
    LineEmitter &line = lineFor(
        op, context.plans[op].groups[0], linearize(at(0), stateOf(op).strides),
        [=, this](int column) mutable {
          return get(op.getInput(), at(column));
        },
        [=, this](int row) { return initOf(op, at(row)); });
    int row = static_cast<int>(index[*axis]);
    set(op, index, line.output(row));
    if (int other = line.partner(row); other != row)
      set(op, at(other), line.output(other));
  }

  /// Sums what each listed line gives to an entry. No loop is open here.
  void computeListed(SweepOp op, const Index &index) {
    int64_t flat = linearize(index, stateOf(op).strides);
    Value sum = initOf(op, index);
    for (const Group &group : context.plans[op].groups) {
      int64_t id = 0;
      group.forEachLine([&](int64_t inShift, int64_t outShift) {
        ++id;
        auto input = [=, this, &group](int column) mutable {
          return get(op.getInput(),
                     indexOf(op.getInput(), group.in[column] + inShift));
        };
        auto zero = [this](int) { return builder.number(0); };
        for (auto [row, out] : llvm::enumerate(group.out))
          if (out + outShift == flat)
            sum = builder.add(sum, lineFor(op, group, id, input, zero)
                                       .output(static_cast<int>(row)));
      });
    }
    set(op, index, sum);
  }

  void compute(PointwiseOp op, const Index &index) {
    auto inputs = llvm::map_to_vector(op.getInputs(), [&](Value input) {
      Index repeated = stateOf(input).shape;
      for (auto [axis, extent] : llvm::enumerate(repeated))
        extent = extent == 1 ? 0 : index[axis];
      return get(input, repeated);
    });
    for (auto [tensor, entry] :
         llvm::zip_equal(op.getOutputs(), emitPointwise(builder, op, inputs)))
      set(tensor, index, entry);
    context.pacer.advance(costPerPoint(op) * 2 / 3 + 1);
  }

  const StepContext &context;
  LaneBuilder &builder;
  ArrayRef<Operation *> ops;
  DenseSet<Operation *> local;
  ArrayRef<Value> carriedIn, loopIndices;
  /// The tensors that are read from memory, by buffer.
  DenseMap<size_t, llvm::SetVector<Value>> incoming;
  DenseMap<Value, std::unique_ptr<State>> states;
  DenseMap<std::tuple<Operation *, const Group *, int64_t>,
           std::unique_ptr<LineEmitter>>
      lines;
};

} // namespace

void schedule::emitStraightLine(const StepContext &context,
                                const Schedule::Step &step,
                                ArrayRef<Value> indices) {
  StraightLine(context, step, indices).emit();
}
