// One way of running an operator's kernels, down to their arguments.

#include "Application.h"

#include "Error.h"

#include <utility>

namespace nek {

namespace {

/// The signs of each element's rows or columns, [element][local index].
std::vector<int8_t> signsOf(std::span<const Access> functions,
                            const Region &region, int64_t each) {
  std::vector<int8_t> all(region.count() * each);
  int64_t start = 0;
  for (const Access &access : functions) {
    const std::vector<int8_t> signs = access.readSigns(region);
    const int64_t local = region.localDofs(access.layout.space);
    const int64_t size = region.count() * local;
    const int64_t stride = std::ssize(signs) > size ? size : 0;
    for (int64_t c = 0; c < access.layout.components; ++c, start += local)
      for (int64_t e = 0; e < region.count(); ++e)
        std::copy_n(signs.data() + c * stride + e * local, local,
                    all.data() + e * each + start);
  }
  return all;
}

std::vector<Access> accessesOf(const State &state,
                               std::span<const int64_t> functions,
                               Access::Signs treatment,
                               const Constraints *constraints) {
  std::vector<Access> accesses;
  for (const Layout &layout : layoutsOf(state, functions))
    accesses.emplace_back(state, layout, treatment, constraints);
  return accesses;
}

} // namespace

void Application::arrange(std::span<const Part> all, const Pattern *pattern) {
  parts = all;
  const bool isElementwise = op.result == NEK_RESULT_MATRIX && !pattern;
  constraints = isElementwise ? nullptr : Constraints::of(state, op);
  unwritten.clear();
  accumulatorCount = 0;
  // Held to the end, so that the caches keep what is still right.
  const std::vector<Call> earlier = std::exchange(calls, {});
  for (const Part &part : parts)
    calls.push_back(part.bind(part.kernels.apply));

  bindInputs();
  std::vector<int32_t> units;
  if (constraints && op.result != NEK_RESULT_FUNCTIONS)
    for (int32_t entry : constraints->entries())
      units.push_back(pattern ? pattern->diagonalOf(entry) : entry);
  ones.assignOnes(state, units);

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

void Application::bindInputs() {
  const std::vector<Access> inputs =
      accessesOf(state, inputsOf(op), Access::Signs::Kept, constraints);
  for (size_t i = 0; i < parts.size(); ++i)
    for (Call::Port &port : calls[i].inputs)
      port.offset = inputs[parts[i].positionOf(port, inputsOf(op))].describe(
          calls[i].arguments[port.argument], parts[i].region(), caches,
          calls[i].holdings);
}

void Application::bindTerms() {
  int64_t offset = 0;
  for (size_t i = 0; i < parts.size(); ++i)
    for (Call::Port &port : calls[i].outputs) {
      port.offset = offset * state.module.value_bytes;
      offset += parts[i].region().count();
    }
}

void Application::markUnwritten(int64_t offset, int64_t size, int64_t written) {
  const int64_t valueBytes = state.module.value_bytes;
  if (!add && written < size)
    unwritten.push_back(
        {(offset + written) * valueBytes, (size - written) * valueBytes});
}

int64_t Application::writtenElements(int64_t block) const {
  for (const Part &part : parts)
    if (part.declared.block == block && isMain(part.declared))
      return part.region().count();
  return 0;
}

const int32_t *Application::matrixPlaces(size_t part) {
  const Region &region = parts[part].region();
  const int64_t entries = matrixEntries(state.module, op, region.block());
  if (state.elementCount(region.block()) * entries > kMaxIndices)
    fail(NEK_ERROR_UNSUPPORTED, "the matrices of operator `", op.name,
         "` on block `", state.module.blocks[region.block()].name,
         "` have more than ", kMaxIndices,
         " entries, which is the most that `ds` can add to; split the mesh");
  Key key = region.key();
  key.push_back(entries);
  Holdings &holdings = calls[part].holdings;
  holdings.push_back(caches.places.get(key, [&] {
    return Buffer::copyOf(state.device, region.places(entries, 1));
  }));
  return holdings.back()->data<int32_t>();
}

void Application::bindElementMatrices() {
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
      if (parts[i].region().selection())
        output.map = matrixPlaces(i);
    }
}

void Application::accumulate(const Layout &layout,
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

void Application::bindMatrixSigns(size_t part, nek_array &output) {
  const Region &region = parts[part].region();
  const std::vector<Access> rows =
      accessesOf(state, outputsOf(op), Access::Signs::Kept, constraints);
  const std::vector<Access> columns =
      accessesOf(state, columnsOf(op), Access::Signs::Kept, constraints);
  // No key of a function starts like this.
  Key key = {-1, op.n_outputs};
  bool hasSigns = false;
  for (const std::vector<Access> *side : {&rows, &columns})
    for (const Access &access : *side) {
      hasSigns = hasSigns || access.hasSigns(region);
      key.push_back(access.layout.components);
      append(key, access.key(region));
    }
  if (!hasSigns)
    return;

  auto multiply = [&] {
    const nek_module &module = state.module;
    const int64_t height = localValues(module, region.block(), outputsOf(op));
    const int64_t width = localValues(module, region.block(), columnsOf(op));
    const std::vector<int8_t> left = signsOf(rows, region, height);
    const std::vector<int8_t> right = signsOf(columns, region, width);
    std::vector<int8_t> products(left.size() * width);
    for (int64_t row = 0; row < std::ssize(left); ++row)
      std::ranges::transform(
          view(&right[row / height * width], width), &products[row * width],
          [sign = left[row]](int8_t other) { return sign * other; });
    return Buffer::copyOf(state.device, products);
  };
  output.signs = calls[part]
                     .holdings.emplace_back(caches.signs.get(key, multiply))
                     ->data<int8_t>();
}

void Application::bindSparseMatrix(const Pattern &pattern) {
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
                  [&places] { return places.read<int32_t>(); }, pattern.key};
      terms[i].key.push_back(static_cast<int64_t>(i));
    }
  accumulate({.dofs = std::ssize(pattern.columns)}, terms, outputs, !add);
}

void Application::findUnwritten(const Layout &layout) {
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

void Application::bindFunction(const Access &access, size_t position) {
  const int64_t space = access.layout.space;
  std::vector<Contribution> terms(parts.size());
  std::vector<nek_array *> outputs(parts.size());
  for (size_t i = 0; i < parts.size(); ++i)
    for (Call::Port &port : calls[i].outputs) {
      if (parts[i].positionOf(port, outputsOf(op)) != position)
        continue;
      const Region &region = parts[i].region();
      nek_array &output = calls[i].arguments[port.argument];
      port.offset = access.describe(output, region, caches, calls[i].holdings);
      output.add = add || !isMain(parts[i].declared);
      // A selection's own map names each entry once, so any order will do.
      if (!access.isMapped())
        continue;
      outputs[i] = &output;
      terms[i] = {parts[i].split(), region.localDofs(space),
                  [&region, space] { return region.readDofs(space); },
                  region.key(space)};
    }
  if (access.isMapped())
    accumulate(access.layout, terms, outputs, !add);
  else
    findUnwritten(access.layout);
}

void Application::bindFunctions() {
  const bool isDiagonal = op.result == NEK_RESULT_DIAGONAL;
  const std::vector<Access> outputs = accessesOf(
      state, outputsOf(op),
      isDiagonal ? Access::Signs::Squared : Access::Signs::Kept, constraints);
  for (size_t position = 0; position < outputs.size(); ++position)
    bindFunction(outputs[position], position);
}

void Application::run(const std::byte *x, std::byte *y, Work work) {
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
    ones.addTo(state, y);
}

} // namespace nek
