// What a diagonal's kernels miss where two coupled local DoFs are one DoF.

#include "stages/DiagonalCorrection.h"

#include "base/Descriptor.h"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <utility>

namespace nek {

/// Finds the pairs of one space.
class DiagonalCorrection::Search {
public:
  Search(const State &state, const nek_operator &diagonal, int64_t space)
      : state(state), space(space), blocks(state.module.n_blocks) {
    for (const nek_part &part :
         partsOf(state.module.operators[diagonal.action])) {
      if (part.stage == NEK_STAGE_TRACES)
        mesh = &state.mesh.connectivity();
      if (isMain(part))
        blocks[part.block].local = localDofs(state.module, part.block, space);
    }
  }

  Output run() && {
    if (!state.isMapped(space) && !hasOwnNeighbour())
      return {};
    for (int64_t index = 0; index < std::ssize(blocks); ++index)
      if (BlockDofs &block = blocks[index]; block.local > 0) {
        const ElementSet elementSet(state, index);
        block.dofs = elementSet.readDofs(space);
        block.signs = elementSet.readSigns(space);
        block.offset = state.localOffset(space, index);
        block.owned = elementSet.count() - state.mesh.ghostCount(index);
      }
    lastLocal.assign(state.spaceSize(space), -1);
    reached.resize(mesh ? mesh->cells.size() : 0);
    for (int64_t index = 0; index < std::ssize(blocks); ++index)
      for (int64_t e = 0;
           e * blocks[index].local < std::ssize(blocks[index].dofs); ++e)
        addColumnsOf({index, e});
    return std::move(output);
  }

private:
  struct BlockDofs {
    /// 0 where the operator is not on the block.
    int64_t local = 0;
    int64_t offset = 0;
    /// The elements that have rows.
    int64_t owned = 0;
    std::vector<int32_t> dofs;
    std::vector<int8_t> signs;
  };

  struct Element {
    int64_t block;
    int64_t index;

    bool operator==(const Element &) const = default;
  };

  bool hasOwnNeighbour() const {
    bool found = false;
    for (Cell cell = 0; mesh && cell < mesh->cells.size(); ++cell)
      mesh->forEachNeighbour(
          cell, [&](Cell other) { found = found || other == cell; });
    return found;
  }

  Cell cellOf(Element element) const {
    return static_cast<Cell>(mesh->cells.begin(element.block) + element.index);
  }

  std::span<const int32_t> dofsOf(Element element) const {
    const BlockDofs &block = blocks[element.block];
    return view(block.dofs.data() + element.index * block.local, block.local);
  }

  int signOf(Element element, int64_t i) const {
    const BlockDofs &block = blocks[element.block];
    return block.signs[element.index * block.local + i];
  }

  int64_t placeOf(Element element, int64_t i) const {
    const BlockDofs &block = blocks[element.block];
    return block.offset +
           placeInBlock(element.index, i, block.local,
                        state.module.blocks[element.block].interleave);
  }

  /// Lists the elements that a column of this one reaches. Tells whether it is
  /// its own neighbour.
  bool findReach(Element element) {
    reach.assign(1, element);
    if (!mesh)
      return false;
    bool isOwnNeighbour = false;
    mesh->forEachNeighbour(cellOf(element), [&](Cell cell) {
      const Element other = {mesh->cells.blockOf(cell),
                             mesh->cells.elementOf(cell)};
      isOwnNeighbour = isOwnNeighbour || other == element;
      if (std::ranges::count(reach, other) == 0)
        reach.push_back(other);
    });
    return isOwnNeighbour;
  }

  /// The first colour that reaches none of those elements yet. Each has at most
  /// six neighbours, so there are at most 7 * 6 + 1.
  int takeColour() {
    if (!mesh)
      return 0;
    uint64_t taken = 0;
    for (Element other : reach)
      taken |= reached[cellOf(other)];
    const int colour = std::countr_one(taken);
    for (Element other : reach)
      reached[cellOf(other)] |= uint64_t{1} << colour;
    return colour;
  }

  void addColumnsOf(Element element) {
    const std::span dofs = dofsOf(element);
    earlierLocal.clear();
    for (int32_t j = 0; j < std::ssize(dofs); ++j)
      earlierLocal.push_back(std::exchange(lastLocal[dofs[j]], j));

    const bool isOwnNeighbour = findReach(element);
    std::vector<Pair> pairs;
    for (Element other : reach) {
      if (other.index >= blocks[other.block].owned)
        continue;
      const std::span rows = dofsOf(other);
      for (int64_t i = 0; i < std::ssize(rows); ++i)
        for (int32_t j = lastLocal[rows[i]]; j >= 0; j = earlierLocal[j])
          if (other != element || i != j || isOwnNeighbour)
            if (const int sign = signOf(other, i) * signOf(element, j))
              pairs.push_back({placeOf(other, i), placeOf(element, j),
                               targetOf(rows[i]), sign});
    }
    for (int32_t dof : dofs)
      lastLocal[dof] = -1;
    if (pairs.empty())
      return;

    std::ranges::sort(pairs, {}, &Pair::column);
    const int colour = takeColour();
    int turn = 0;
    for (size_t i = 0; i < pairs.size(); ++i) {
      turn += i > 0 && pairs[i].column != pairs[i - 1].column ? 1 : 0;
      output.rounds[{colour, turn}].push_back(pairs[i]);
    }
  }

  int32_t targetOf(int32_t dof) {
    auto [target, isNew] = targets.try_emplace(dof, output.dofs.size());
    if (isNew)
      output.dofs.push_back(dof);
    return target->second;
  }

  const State &state;
  int64_t space;
  /// Null unless the operator couples neighbours.
  const Connectivity *mesh = nullptr;
  std::vector<BlockDofs> blocks;
  /// By cell, the colours whose columns reach it.
  std::vector<uint64_t> reached;
  std::unordered_map<int32_t, int32_t> targets;
  Output output;

  /// Of the current element: by DoF its last local one, by local DoF the one
  /// before it that is the same, and what its columns reach. -1 is none.
  std::vector<int32_t> lastLocal;
  std::vector<int32_t> earlierLocal;
  std::vector<Element> reach;
};

void DiagonalCorrection::arrange() {
  instruments.reset();
  outputs.clear();
  for (const Layout &layout : layoutsOf(state, outputsOf(op))) {
    Output &output =
        outputs.emplace_back(Search(state, op, layout.space).run());
    output.layout = layout;
    if (!output.dofs.empty())
      place(output);
  }
}

void DiagonalCorrection::place(Output &output) const {
  const Constraints *constraints = Constraints::of(state, op);
  const Layout &layout = output.layout;
  const int64_t count = std::ssize(output.dofs);
  requireMappable(state, layout.space, layout.dofs * layout.step());
  output.missing.resize(state.device, count * layout.components,
                        state.module.value_bytes);
  for (int64_t c = 0; c < layout.components; ++c) {
    std::vector<SignedSum::Term> terms;
    for (int64_t i = 0; i < count; ++i)
      if (!constraints || !constraints->contains(layout.at(output.dofs[i], c)))
        terms.push_back({static_cast<int32_t>(output.dofs[i] * layout.step()),
                         c * count + i});
    output.placements.emplace_back(state.device, std::move(terms));
  }
}

static const PartSequence &arranged(PartSequence &sequence) {
  sequence.arrange();
  return sequence;
}

DiagonalCorrection::Instruments::Instruments(
    const DiagonalCorrection &correction)
    : sequence(correction.state, correction.caches, correction.action()),
      action(correction.state, correction.action(), arranged(sequence)),
      diagonal(correction.state, correction.op, correction.sequence) {
  const State &state = correction.state;
  for (Buffer *vector : {&x, &y})
    vector->resize(state.device, diagonal.size(), state.module.value_bytes);

  for (const Output &output : correction.outputs) {
    const Layout &local = diagonal.layouts[steps.size()];
    if (!output.dofs.empty())
      requireMappable(state, local.space, local.dofs);
    std::vector<SignedSum::Term> counted;
    for (auto &all = steps.emplace_back();
         const auto &[turn, round] : output.rounds) {
      std::vector<int32_t> columns;
      std::vector<SignedSum::Term> entries;
      for (const auto &[row, column, target, sign] : round) {
        // A column's pairs follow one another.
        if (columns.empty() || columns.back() != column)
          columns.push_back(static_cast<int32_t>(column));
        entries.push_back({target, row, sign});
        if (row == column)
          counted.push_back({target, row, -1});
      }
      all.push_back({{}, SignedSum(state.device, std::move(entries))});
      all.back().units.assign(state.device, state.module.value_bytes, columns);
    }
    known.emplace_back(state.device, std::move(counted));
  }
}

template <typename Body>
void DiagonalCorrection::forEachComponent(const Body &body) {
  for (size_t index = 0; index < outputs.size(); ++index) {
    const Layout &local = instruments->diagonal.layouts[index];
    const Buffer &missing = outputs[index].missing;
    for (int64_t c = 0; missing.data() && c < local.components; ++c)
      body(index, local.at(0, c) * state.module.value_bytes,
           missing.data() + c * missing.bytes() / local.components);
  }
}

void DiagonalCorrection::measure() {
  Device &device = state.device;
  std::byte *x = instruments->x.data(), *y = instruments->y.data();
  for (const Output &output : outputs)
    if (output.missing.data())
      device.zero(output.missing.data(), output.missing.bytes());

  instruments->diagonal.apply(nullptr, y);
  forEachComponent([&](size_t index, int64_t start, std::byte *missing) {
    instruments->known[index].run(device, missing, y + start);
  });
  forEachComponent([&](size_t index, int64_t start, std::byte *missing) {
    for (const Step &step : instruments->steps[index]) {
      device.zero(x, instruments->x.bytes());
      step.units.addTo(state.device, x + start);
      instruments->action.apply(x, y);
      step.entries.run(device, missing, y + start);
    }
  });
}

bool DiagonalCorrection::hasEntries() const {
  return std::ranges::any_of(
      outputs, [](const Output &output) { return !output.dofs.empty(); });
}

bool DiagonalCorrection::update() {
  if (!hasEntries())
    return false;
  if (!instruments)
    instruments = std::make_unique<Instruments>(*this);
  instruments->sequence.setUp();
  watch.clear();
  for (const PartLauncher &part : instruments->sequence.all())
    for (const nek_kernel *kernel : {&part.kernels.setup, &part.kernels.apply})
      watch.add(*kernel);
  watch.check();
  measure();
  if (watch.empty())
    instruments.reset();
  return instruments != nullptr;
}

void DiagonalCorrection::refresh(bool isCapturing) {
  if (!watch.check() || !(isCapturing || watch.hasChanged()))
    return;
  instruments->sequence.refresh();
  measure();
}

void DiagonalCorrection::run(bool adds) {
  for (const Output &output : outputs)
    for (int64_t c = 0; const SignedSum &placement : output.placements)
      placement.run(state.device,
                    diagonal.data +
                        output.layout.at(0, c++) * state.module.value_bytes,
                    output.missing.data());
}

} // namespace nek
