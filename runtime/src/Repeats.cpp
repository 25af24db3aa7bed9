// What a diagonal's kernels miss where a map names a DoF twice in an element.

#include "Repeats.h"

#include "Module.h"

#include <algorithm>
#include <unordered_map>

namespace nek {

/// The pairs (i, j) of different local DoFs that are one DoF, ordered by j.
/// `seen` has an entry for each DoF, and is false before and after.
static std::vector<std::pair<int64_t, int64_t>>
coincidences(std::span<const int32_t> dofs, std::vector<bool> &seen) {
  bool hasRepeats = false;
  for (int32_t dof : dofs) {
    hasRepeats = hasRepeats || seen[dof];
    seen[dof] = true;
  }
  for (int32_t dof : dofs)
    seen[dof] = false;

  std::vector<std::pair<int64_t, int64_t>> pairs;
  if (hasRepeats)
    for (int64_t j = 0; j < std::ssize(dofs); ++j)
      for (int64_t i = 0; i < std::ssize(dofs); ++i)
        if (i != j && dofs[i] == dofs[j])
          pairs.emplace_back(i, j);
  return pairs;
}

Repeats::Output Repeats::search(int64_t space) const {
  Output output;
  output.rounds.resize(state.module.n_blocks);
  if (!state.isMapped(space))
    return output;

  std::vector<bool> seen(state.spaceSize(space));
  std::unordered_map<int32_t, int64_t> targets;
  for (const nek_part &part : partsOf(diagonal)) {
    if (!isMain(part))
      continue;
    const Region region(state, part);
    const std::vector map = region.readDofs(space);
    const std::vector signs = region.readSigns(space);
    const int64_t local = region.localDofs(space);
    const int64_t width = state.module.blocks[part.block].interleave;
    std::vector<Round> &rounds = output.rounds[part.block];
    for (int64_t element = 0; element * local < std::ssize(map); ++element) {
      std::span dofs = view(&map[element * local], local);
      int64_t round = -1, column = -1;
      for (auto [i, j] : coincidences(dofs, seen)) {
        const int sign =
            signs[element * local + i] * signs[element * local + j];
        if (sign == 0)
          continue;
        if (j != column && ++round == std::ssize(rounds))
          rounds.emplace_back();
        column = j;
        auto [target, isNew] = targets.try_emplace(dofs[j], output.dofs.size());
        if (isNew)
          output.dofs.push_back(dofs[j]);
        rounds[round].push_back({placeInBlock(element, i, local, width),
                                 placeInBlock(element, j, local, width),
                                 target->second, sign});
      }
    }
  }
  return output;
}

void Repeats::find() {
  outputs.clear();
  for (int64_t function : outputsOf(diagonal))
    outputs.push_back(search(state.module.functions[function].space));
}

void Repeats::applyLocally(std::span<const Part> action, int64_t block,
                           std::byte *x, std::byte *y) const {
  const int64_t valueBytes = state.module.value_bytes;
  state.device.zero(y,
                    state.localSize(outputsOf(diagonal), block) * valueBytes);
  for (const Part &part : action) {
    if (part.declared.block != block)
      continue;
    Call call = part.bind(part.kernels.apply);
    auto describe = [&](std::vector<Call::Port> &ports,
                        std::span<const int64_t> functions) {
      for (Call::Port &port : ports) {
        const size_t position = part.positionOf(port, functions);
        port.offset =
            state.localSize(functions.first(position), block) * valueBytes;
        call.arguments[port.argument].stride = state.blockSize(
            state.module.functions[functions[position]].space, block);
      }
    };
    describe(call.inputs, columnsOf(diagonal));
    describe(call.outputs, outputsOf(diagonal));
    call.aim(x, y);
    part.launch(part.kernels.apply, call);
  }
}

void Repeats::measure(std::span<const Part> action, size_t index, int64_t block,
                      std::vector<double> &missing) const {
  const Output &output = outputs[index];
  const int64_t valueBytes = state.module.value_bytes;
  // Inputs and outputs pair up, so x and y have one layout.
  std::span functions = outputsOf(diagonal);
  std::vector<double> units(state.localSize(functions, block));
  Buffer x, y;
  y.resize(state.device, std::ssize(units), valueBytes);

  const nek_function &function = state.module.functions[functions[index]];
  for (int64_t component = 0; component < function.n_components; ++component) {
    const int64_t start = state.localSize(functions.first(index), block) +
                          component * state.blockSize(function.space, block);
    for (const Round &round : output.rounds[block]) {
      std::ranges::fill(units, 0);
      for (const Pair &pair : round)
        units[start + pair.column] = 1;
      x.assignReals(state.device, units, valueBytes);
      applyLocally(action, block, x.data(), y.data());
      const std::vector<double> columns = y.readReals(valueBytes);
      for (const Pair &pair : round)
        missing[component * output.dofs.size() + pair.target] +=
            pair.sign * columns[start + pair.row];
    }
  }
}

void Repeats::measure() {
  if (std::ranges::all_of(
          outputs, [](const Output &output) { return output.dofs.empty(); }))
    return;
  const nek_operator &op = state.module.operators[diagonal.action];
  std::vector<Part> action;
  for (const nek_part &declared : partsOf(op)) {
    Part &part = action.emplace_back(state, caches, op, declared);
    part.arrange();
    part.setUp();
  }

  const Constraints *constraints = Constraints::of(state, diagonal);
  const std::vector<Layout> layouts = layoutsOf(state, outputsOf(diagonal));
  for (size_t index = 0; index < outputs.size(); ++index) {
    Output &output = outputs[index];
    const int64_t count = std::ssize(output.dofs);
    std::vector<double> missing(count * layouts[index].components);
    for (int64_t block = 0; block < state.module.n_blocks; ++block)
      if (!output.rounds[block].empty())
        measure(action, index, block, missing);
    for (int64_t i = 0; constraints && i < std::ssize(missing); ++i)
      if (constraints->contains(
              layouts[index].at(output.dofs[i % count], i / count)))
        missing[i] = 0;
    output.missing.assign(state, layouts[index], output.dofs, missing);
  }
}

void Repeats::addTo(std::byte *y) const {
  for (const Output &output : outputs)
    output.missing.addTo(state, y);
}

} // namespace nek
