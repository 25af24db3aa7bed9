// One way of running an operator's kernels, down to their arguments.

#include "apply/Pipeline.h"

#include "base/Error.h"

#include <utility>

namespace nek {

namespace {

struct PlacesKey {
  ElementSet::Key elements;
  int64_t entries;

  auto operator<=>(const PlacesKey &) const = default;
};

struct MatrixSignsKey {
  /// By function: its components, and their signs.
  using Side = std::vector<std::pair<int64_t, FunctionIndexing::SignsKey>>;

  Side rows;
  Side columns;

  auto operator<=>(const MatrixSignsKey &) const = default;
};

/// The signs of each element's rows or columns, [element][local index].
std::vector<int8_t> signsOf(std::span<const FunctionIndexing> functions,
                            const ElementSet &elementSet, int64_t each) {
  std::vector<int8_t> all(elementSet.count() * each);
  int64_t start = 0;
  for (const FunctionIndexing &indexing : functions) {
    const std::vector<int8_t> signs = indexing.readSigns(elementSet);
    const int64_t local = elementSet.localDofs(indexing.layout.space);
    const int64_t size = elementSet.count() * local;
    const int64_t stride = std::ssize(signs) > size ? size : 0;
    for (int64_t c = 0; c < indexing.layout.components; ++c, start += local)
      for (int64_t e = 0; e < elementSet.count(); ++e)
        std::copy_n(signs.data() + c * stride + e * local, local,
                    all.data() + e * each + start);
  }
  return all;
}

std::vector<FunctionIndexing> indexingsOf(const State &state,
                                          std::span<const int64_t> functions,
                                          FunctionIndexing::Signs treatment,
                                          const Constraints *constraints) {
  std::vector<FunctionIndexing> indexings;
  for (const Layout &layout : layoutsOf(state, functions))
    indexings.emplace_back(state, layout, treatment, constraints);
  return indexings;
}

} // namespace

void Pipeline::arrange(std::span<const PartLauncher> all,
                       const SparsityPattern *pattern) {
  parts = all;
  const bool isElementwise = op.result == NEK_RESULT_MATRIX && !pattern;
  constraints = isElementwise ? nullptr : Constraints::of(state, op);
  unwritten.clear();
  accumulatorCount = 0;
  // Held to the end, so that the caches keep what is still right.
  const std::vector<Call> earlier = std::exchange(calls, {});
  for (const PartLauncher &part : parts)
    calls.push_back(part.bind(part.kernels.apply));

  bindInputs();
  std::vector<int32_t> units;
  if (constraints && op.result != NEK_RESULT_FUNCTIONS)
    for (int32_t entry : constraints->entries())
      units.push_back(pattern ? pattern->diagonalOf(entry) : entry);
  ones.assign(state.device, state.module.value_bytes, units);

  if (op.result == NEK_RESULT_NUMBER)
    bindTerms();
  else if (isElementwise)
    bindElementMatrices();
  else if (pattern)
    bindSparseMatrix(*pattern);
  else
    bindFunctions();

  while (accumulators.size() > accumulatorCount)
    accumulators.pop_back();
  // A GPU's scatter plan gives the same bits in any order.
  halves = divideAtGhosts(state, op, parts,
                          !accumulators.empty() && !state.device.isGpu);
}

void Pipeline::bindInputs() {
  const std::vector<FunctionIndexing> inputs = indexingsOf(
      state, inputsOf(op), FunctionIndexing::Signs::Kept, constraints);
  for (size_t i = 0; i < parts.size(); ++i)
    for (Call::Port &port : calls[i].inputs)
      port.offset = inputs[parts[i].positionOf(port, inputsOf(op))].describe(
          calls[i].arguments[port.argument], parts[i].elementSet(), caches,
          calls[i].holdings);
}

void Pipeline::bindTerms() {
  int64_t offset = 0;
  for (size_t i = 0; i < parts.size(); ++i)
    for (Call::Port &port : calls[i].outputs) {
      port.offset = offset * state.module.value_bytes;
      offset += parts[i].elementSet().count();
    }
}

void Pipeline::markUnwritten(int64_t offset, int64_t size, int64_t written) {
  const int64_t valueBytes = state.module.value_bytes;
  if (!add && written < size)
    unwritten.push_back(
        {(offset + written) * valueBytes, (size - written) * valueBytes});
}

int64_t Pipeline::writtenElements(int64_t block) const {
  for (const PartLauncher &part : parts)
    if (part.declared.block == block && isMain(part.declared))
      return part.elementSet().count();
  return 0;
}

const int32_t *Pipeline::matrixPlaces(size_t part) {
  const ElementSet &elementSet = parts[part].elementSet();
  const int64_t entries = matrixEntries(state.module, op, elementSet.block());
  if (state.mesh.elementCount(elementSet.block()) * entries > kMaxIndices)
    fail(NEK_ERROR_UNSUPPORTED, "the matrices of operator `", op.name,
         "` on block `", state.module.blocks[elementSet.block()].name,
         "` have more than ", kMaxIndices,
         " entries, which is the most that `ds` can add to; split the mesh");
  const PlacesKey key = {elementSet.key(), entries};
  Holdings &holdings = calls[part].holdings;
  holdings.push_back(caches.derived.get(key, [&] {
    return Buffer::copyOf(state.device, elementSet.places(entries, 1));
  }));
  return holdings.back()->data<int32_t>();
}

void Pipeline::bindElementMatrices() {
  for (int64_t block = 0; block < state.module.n_blocks; ++block) {
    const int64_t offset = matrixOffset(state, op, block);
    markUnwritten(offset, matrixOffset(state, op, block + 1) - offset,
                  writtenElements(block) *
                      matrixEntries(state.module, op, block));
  }
  for (size_t i = 0; i < parts.size(); ++i)
    for (Call::Port &port : calls[i].outputs) {
      port.offset = matrixOffset(state, op, parts[i].declared.block) *
                    state.module.value_bytes;
      nek_array &output = calls[i].arguments[port.argument];
      output.add = add || !isMain(parts[i].declared);
      if (parts[i].elementSet().selection())
        output.map = matrixPlaces(i);
    }
}

void Pipeline::accumulate(const Layout &layout,
                          std::span<const Contribution> terms,
                          std::span<nek_array *const> outputs, bool clears) {
  if (accumulatorCount == accumulators.size())
    accumulators.emplace_back(state, caches);
  Accumulator &accumulator = accumulators[accumulatorCount++];
  accumulator.arrange(layout, terms, clears);
  for (size_t i = 0; i < outputs.size(); ++i)
    if (outputs[i])
      accumulator.redirect(*outputs[i], i);
}

void Pipeline::bindMatrixSigns(size_t part, nek_array &output) {
  const ElementSet &elementSet = parts[part].elementSet();
  const std::vector<FunctionIndexing> rows = indexingsOf(
      state, outputsOf(op), FunctionIndexing::Signs::Kept, constraints);
  const std::vector<FunctionIndexing> columns = indexingsOf(
      state, columnsOf(op), FunctionIndexing::Signs::Kept, constraints);
  bool hasSigns = false;
  auto keyOf = [&](std::span<const FunctionIndexing> functions) {
    MatrixSignsKey::Side side;
    for (const FunctionIndexing &function : functions) {
      hasSigns = hasSigns || function.hasSigns(elementSet);
      side.emplace_back(function.layout.components,
                        function.signsKey(elementSet));
    }
    return side;
  };
  const MatrixSignsKey key = {keyOf(rows), keyOf(columns)};
  if (!hasSigns)
    return;

  auto multiply = [&] {
    const nek_module &module = state.module;
    const int64_t height =
        localValues(module, elementSet.block(), outputsOf(op));
    const int64_t width =
        localValues(module, elementSet.block(), columnsOf(op));
    const std::vector<int8_t> left = signsOf(rows, elementSet, height);
    const std::vector<int8_t> right = signsOf(columns, elementSet, width);
    std::vector<int8_t> products(left.size() * width);
    for (int64_t row = 0; row < std::ssize(left); ++row)
      std::ranges::transform(
          view(&right[row / height * width], width), &products[row * width],
          [sign = left[row]](int8_t other) { return sign * other; });
    return Buffer::copyOf(state.device, products);
  };
  output.signs = calls[part]
                     .holdings.emplace_back(caches.derived.get(key, multiply))
                     ->data<int8_t>();
}

void Pipeline::bindSparseMatrix(const SparsityPattern &pattern) {
  std::vector<Contribution> terms(parts.size());
  std::vector<nek_array *> outputs(parts.size());
  for (size_t i = 0; i < parts.size(); ++i)
    for (const Call::Port &port : calls[i].outputs) {
      const Buffer &places = pattern.places[i];
      outputs[i] = &calls[i].arguments[port.argument];
      outputs[i]->map = places.data<int32_t>();
      bindMatrixSigns(i, *outputs[i]);
      terms[i] = {parts[i].split(),
                  matrixEntries(state.module, op, parts[i].declared.block),
                  [&places] { return places.read<int32_t>(); },
                  SparsityPattern::PlacesKey{pattern.key, i}};
    }
  accumulate({.dofs = std::ssize(pattern.columns)}, terms, outputs, !add);
}

void Pipeline::findUnwritten(const Layout &layout) {
  const nek_module &module = state.module;
  for (int64_t component = 0; component < layout.components; ++component)
    for (int64_t block = 0; block < module.n_blocks; ++block) {
      // A last group of elements that has padding is cleared as a whole.
      const int64_t width = module.blocks[block].interleave;
      markUnwritten(
          layout.at(state.blockOffset(layout.space, block), component),
          state.blockSize(layout.space, block),
          writtenElements(block) / width * width *
              localDofs(module, block, layout.space));
    }
}

void Pipeline::bindFunction(const FunctionIndexing &indexing, size_t position) {
  const int64_t space = indexing.layout.space;
  std::vector<Contribution> terms(parts.size());
  std::vector<nek_array *> outputs(parts.size());
  for (size_t i = 0; i < parts.size(); ++i)
    for (Call::Port &port : calls[i].outputs) {
      if (parts[i].positionOf(port, outputsOf(op)) != position)
        continue;
      const ElementSet &elementSet = parts[i].elementSet();
      nek_array &output = calls[i].arguments[port.argument];
      port.offset =
          indexing.describe(output, elementSet, caches, calls[i].holdings);
      output.add = add || !isMain(parts[i].declared);
      // A selection's own map names each entry once, so any order will do.
      if (!indexing.isMapped())
        continue;
      outputs[i] = &output;
      terms[i] = {parts[i].split(), elementSet.localDofs(space),
                  [&elementSet, space] { return elementSet.readDofs(space); },
                  elementSet.dofsKey(space)};
    }
  if (indexing.isMapped())
    accumulate(indexing.layout, terms, outputs, !add);
  else
    findUnwritten(indexing.layout);
}

void Pipeline::bindFunctions() {
  const bool isDiagonal = op.result == NEK_RESULT_DIAGONAL;
  const std::vector<FunctionIndexing> outputs =
      indexingsOf(state, outputsOf(op),
                  isDiagonal ? FunctionIndexing::Signs::Squared
                             : FunctionIndexing::Signs::Kept,
                  constraints);
  for (size_t position = 0; position < outputs.size(); ++position)
    bindFunction(outputs[position], position);
}

void Pipeline::run(const std::byte *x, std::byte *y, Work work) {
  if (work != Work::Late) {
    for (const Range &range : unwritten)
      state.device.zero(y + range.offset, range.bytes);
    for (const Accumulator &accumulator : accumulators)
      accumulator.beforeAll(y);
  }
  for (size_t i = 0; i < parts.size(); ++i) {
    const nek_kernel &kernel = parts[i].kernels.apply;
    calls[i].aim(x, y);
    if (work == Work::All)
      parts[i].launch(kernel, calls[i]);
    else
      parts[i].launch(kernel, calls[i],
                      work == Work::Early ? halves[i].early : halves[i].late);
    if (work != Work::Early)
      for (const Accumulator &accumulator : accumulators)
        accumulator.afterPart(y, i);
  }
  if (work == Work::Early)
    return;
  if (constraints && op.result == NEK_RESULT_FUNCTIONS)
    constraints->passOn(state.device, x, y);
  else if (constraints)
    ones.addTo(state.device, y);
}

} // namespace nek
