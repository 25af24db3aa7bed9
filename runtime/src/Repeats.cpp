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
  std::vector<int32_t> repeated;
  std::unordered_map<int32_t, int64_t> targets;
  for (const nek_part &part : view(diagonal.parts, diagonal.n_parts)) {
    const std::vector map = state.map(space, part.block).read<int32_t>();
    const int64_t local = localDofs(state.module, part.block, space);
    const int64_t width = state.module.blocks[part.block].interleave;
    std::vector<Round> &rounds = output.rounds[part.block];
    for (int64_t element = 0; element * local < std::ssize(map); ++element) {
      std::span dofs = view(&map[element * local], local);
      auto place = [&](int64_t i) {
        return (element / width * local + i) * width + element % width;
      };
      int64_t round = -1, column = -1;
      for (auto [i, j] : coincidences(dofs, seen)) {
        if (j != column && ++round == std::ssize(rounds))
          rounds.emplace_back();
        column = j;
        auto [target, isNew] = targets.try_emplace(dofs[j], repeated.size());
        if (isNew)
          repeated.push_back(dofs[j]);
        rounds[round].push_back({place(i), place(j), target->second});
      }
    }
  }
  output.dofs.assign(state.device, repeated);
  output.count = std::ssize(repeated);
  return output;
}

bool Repeats::find() {
  if (foundAt != state.structureRevision()) {
    outputs.clear();
    for (int64_t function : view(diagonal.outputs, diagonal.n_outputs))
      outputs.push_back(search(state.module.functions[function].space));
    foundAt = state.structureRevision();
  }
  return std::ranges::any_of(outputs, &Output::count);
}

void Repeats::measure(const LocalAction &action, size_t index, int64_t block,
                      std::vector<double> &missing) const {
  const Output &output = outputs[index];
  const int64_t valueBytes = state.module.value_bytes;
  // Inputs and outputs pair up, so x and y have one layout.
  std::span functions = view(diagonal.outputs, diagonal.n_outputs);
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
      action(block, x.data(), y.data());
      const std::vector<double> columns = y.readReals(valueBytes);
      for (const Pair &pair : round)
        missing[component * output.count + pair.target] +=
            columns[start + pair.row];
    }
  }
}

void Repeats::measure(const LocalAction &action) {
  for (size_t index = 0; index < outputs.size(); ++index) {
    Output &output = outputs[index];
    std::vector<double> missing(
        output.count *
        state.module.functions[diagonal.outputs[index]].n_components);
    for (int64_t block = 0; block < state.module.n_blocks; ++block)
      if (!output.rounds[block].empty())
        measure(action, index, block, missing);
    output.missing.assignReals(state.device, missing, state.module.value_bytes);
  }
}

void Repeats::addTo(std::byte *y) const {
  for (size_t index = 0; index < outputs.size(); ++index) {
    const Output &output = outputs[index];
    const nek_function &function =
        state.module.functions[diagonal.outputs[index]];
    const int64_t dofs = state.spaceSize(function.space);
    if (output.count > 0)
      state.device.sumSegments({.destination = y,
                                .destinationStride = dofs,
                                .index = output.dofs.data<int32_t>(),
                                .source = output.missing.data(),
                                .sourceStride = output.count,
                                .start = nullptr,
                                .count = output.count,
                                .components = function.n_components,
                                .add = 1});
    y += function.n_components * dofs * state.module.value_bytes;
  }
}

} // namespace nek
