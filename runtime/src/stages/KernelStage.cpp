// The stages that run an operator's kernels.

#include "stages/KernelStage.h"

#include <utility>

namespace nek {

bool KernelStage::bind(bool adds) {
  Binding &binding = bindings[adds];
  binding.unwritten.clear();
  binding.accumulatorCount = 0;
  // Held to the end, so that the caches keep what is still right.
  const std::vector<Call> earlier = std::exchange(binding.calls, {});
  for (const PartLauncher &part : parts)
    binding.calls.push_back(part.bind(part.kernels.apply));
  if (op.n_inputs > 0)
    bindInputs(binding);
  bindOutputs(binding);

  while (binding.accumulators.size() > binding.accumulatorCount)
    binding.accumulators.pop_back();
  // A GPU's scatter plan gives the same bits in any order.
  binding.halves = divideAtGhosts(
      state, op, parts, !binding.accumulators.empty() && !state.device.isGpu);
  return true;
}

void KernelStage::bindInputs(Binding &binding) const {
  const std::vector<FunctionIndexing> inputs =
      indexingsOf(state, inputsOf(op), FunctionIndexing::Signs::Kept,
                  Constraints::of(state, op));
  for (size_t i = 0; i < parts.size(); ++i)
    for (Call::Port &port : binding.calls[i].inputs)
      port.offset = inputs[parts[i].positionOf(port, inputsOf(op))].describe(
          binding.calls[i].arguments[port.argument], parts[i].elementSet(),
          caches, binding.calls[i].holdings);
}

void KernelStage::markUnwritten(Binding &binding, int64_t offset, int64_t size,
                                int64_t written) const {
  const int64_t valueBytes = state.module.value_bytes;
  if (!binding.adds && written < size)
    binding.unwritten.push_back(
        {(offset + written) * valueBytes, (size - written) * valueBytes});
}

int64_t KernelStage::writtenElements(int64_t block) const {
  for (const PartLauncher &part : parts)
    if (part.declared.block == block && isMain(part.declared))
      return part.elementSet().count();
  return 0;
}

void KernelStage::accumulate(Binding &binding, const Layout &layout,
                             std::span<const Contribution> terms,
                             std::span<nek_array *const> outputs) const {
  if (binding.accumulatorCount == binding.accumulators.size())
    binding.accumulators.emplace_back(state, caches);
  Accumulator &accumulator = binding.accumulators[binding.accumulatorCount++];
  accumulator.arrange(layout, terms, !binding.adds);
  for (size_t i = 0; i < outputs.size(); ++i)
    if (outputs[i])
      accumulator.redirect(*outputs[i], i);
}

inline void KernelStage::clear(const Binding &binding) const {
  for (const Range &range : binding.unwritten)
    state.device.zero(y.data + range.offset, range.bytes);
  for (const Accumulator &accumulator : binding.accumulators)
    accumulator.beforeAll(y.data);
}

inline void KernelStage::finishPart(const Binding &binding, size_t part) const {
  for (const Accumulator &accumulator : binding.accumulators)
    accumulator.afterPart(y.data, part);
}

void KernelStage::run(bool adds) {
  Binding &binding = bindings[adds];
  clear(binding);
  for (size_t i = 0; i < parts.size(); ++i) {
    binding.calls[i].aim(x.data, y.data);
    parts[i].launch(parts[i].kernels.apply, binding.calls[i]);
    finishPart(binding, i);
  }
}

void KernelStage::runEarly(bool adds) {
  Binding &binding = bindings[adds];
  clear(binding);
  for (size_t i = 0; i < parts.size(); ++i) {
    binding.calls[i].aim(x.data, y.data);
    parts[i].launch(parts[i].kernels.apply, binding.calls[i],
                    binding.halves[i].early);
  }
}

void KernelStage::runLate(bool adds) {
  Binding &binding = bindings[adds];
  for (size_t i = 0; i < parts.size(); ++i) {
    binding.calls[i].aim(x.data, y.data);
    parts[i].launch(parts[i].kernels.apply, binding.calls[i],
                    binding.halves[i].late);
    finishPart(binding, i);
  }
}

} // namespace nek
