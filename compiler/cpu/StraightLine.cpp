// Straight-line code for several operations, with their values in registers.
//
// Each entry is computed when it is first needed, which keeps few of them
// alive, and drops those that are zero or unused.

#include "cpu/LineEmitter.h"
#include "cpu/Steps.h"
#include "dialect/Pointwise.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cpu;
using namespace nekc::nir;

namespace {

/// An entry of a tensor: 0 along the axes that loops run over.
using Index = SmallVector<int64_t>;

class StraightLine {
public:
  StraightLine(const StepContext &context, ArrayRef<Operation *> ops,
               ArrayRef<Value> loopIndices)
      : context(context), builder(context.builder), ops(ops),
        loopIndices(loopIndices) {
    for (Operation *op : ops)
      for (Value operand : op->getOperands())
        if (!isLocal(operand) && context.scratch.find(operand))
          incoming.insert(operand);
  }

  void emit() {
    // The last results draw the others after them.
    for (Operation *op : llvm::reverse(ops))
      for (Value tensor : op->getResults())
        if (context.scratch.find(tensor))
          for (int64_t flat : llvm::seq(std::ssize(stateOf(tensor).entries)))
            get(tensor, indexOf(tensor, flat));
  }

private:
  struct State {
    /// The extents that are unrolled here.
    Index shape, strides;
    SmallVector<Value> entries;
    Value pointer;
  };

  bool isLocal(Value tensor) const {
    return llvm::is_contained(ops, tensor.getDefiningOp());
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

  Value address(Value tensor, const Index &index) {
    const Scratch::Placement &placement = *context.scratch.find(tensor);
    Value &pointer = stateOf(tensor).pointer;
    if (!pointer) {
      Value offset = builder.integer(0);
      for (auto [axis, extent] : llvm::enumerate(entryShape(tensor.getType())))
        if (loopIndex(axis) && extent > 1)
          offset = builder.plus(
              offset, builder.times(loopIndex(axis), placement.strides[axis]));
      pointer = builder.vectorAt(context.scratch.buffers[placement.buffer].base,
                                 offset);
    }
    return builder.vectorAt(pointer, placement.offset +
                                         linearize(index, placement.strides));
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
    if (context.scratch.find(value))
      return builder.loadVector(address(value, index));
    auto table = value.getDefiningOp<PointTableOp>();
    if (!table)
      return context.uniform(value);
    ArrayRef<int64_t> shape = table.getType().getShape();
    size_t axis = llvm::max_element(shape) - shape.begin();
    Value position = loopIndex(axis) && shape[axis] > 1
                         ? loopIndex(axis)
                         : builder.integer(index[axis]);
    return builder.tableEntry(table.getTable(), position);
  }

  void set(Value tensor, const Index &index, Value entry) {
    slot(tensor, index) = entry;
    const Scratch::Placement *placement = context.scratch.find(tensor);
    if (!placement)
      return;
    // Rescue what the store overwrites: it may yet be needed.
    for (Value old : incoming)
      if (context.scratch.find(old)->buffer == placement->buffer &&
          llvm::equal(index, stateOf(old).shape, std::less<>()))
        get(old, index);
    builder.store(entry, address(tensor, index));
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
    std::unique_ptr<LineEmitter> &line = lines[{&group, id}];
    if (!line)
      line = std::make_unique<LineEmitter>(builder, context.prefetcher,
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
    Block &body = op.getRegion().front();
    DenseMap<Value, Value> vectors;
    for (auto [argument, input] :
         llvm::zip_equal(body.getArguments(), op.getInputs())) {
      Index repeated = stateOf(input).shape;
      for (auto [axis, extent] : llvm::enumerate(repeated))
        extent = extent == 1 ? 0 : index[axis];
      vectors[argument] = get(input, repeated);
    }
    auto operandsOf = [&](Operation &scalar) {
      return llvm::map_to_vector(
          scalar.getOperands(), [&](Value value) { return vectors.at(value); });
    };
    for (Operation &scalar : body.without_terminator()) {
      Value vector = vectorize(scalar, operandsOf(scalar));
      vectors[scalar.getResult(0)] = vector;
    }
    for (auto [tensor, entry] :
         llvm::zip_equal(op.getOutputs(), operandsOf(body.back())))
      set(tensor, index, entry);
    context.prefetcher.advance(costPerPoint(op) * 2 / 3 + 1);
  }

  Value vectorize(Operation &scalar, ArrayRef<Value> operands) {
    return TypeSwitch<Operation *, Value>(&scalar)
        .Case([&](arith::ConstantOp op) {
          auto number = dyn_cast<FloatAttr>(op.getValue());
          return number
                     ? builder.number(number.getValueAsDouble())
                     : builder.broadcast(builder.clone(scalar)->getResult(0));
        })
        .Case([&](arith::AddFOp) {
          return builder.add(operands[0], operands[1]);
        })
        .Case([&](arith::SubFOp) {
          return builder.subtract(operands[0], operands[1]);
        })
        .Case([&](arith::MulFOp) {
          return builder.multiply(operands[0], operands[1]);
        })
        .Default([&](Operation *) {
          Type type =
              VectorType::get(builder.width(), scalar.getResult(0).getType());
          return builder
              .OpBuilder::create(scalar.getLoc(),
                                 scalar.getName().getIdentifier(), operands,
                                 type, scalar.getAttrs())
              ->getResult(0);
        });
  }

  const StepContext &context;
  SimdBuilder &builder;
  ArrayRef<Operation *> ops;
  ArrayRef<Value> loopIndices;
  /// The tensors that are read from memory.
  llvm::SetVector<Value> incoming;
  DenseMap<Value, std::unique_ptr<State>> states;
  DenseMap<std::pair<const Group *, int64_t>, std::unique_ptr<LineEmitter>>
      lines;
};

} // namespace

void cpu::emitStraightLine(const StepContext &context,
                           ArrayRef<Operation *> ops, ArrayRef<Value> indices) {
  StraightLine(context, ops, indices).emit();
}
