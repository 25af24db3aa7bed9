// Applies a square operator as if no space had a map.

#include "assembly/UnmappedOperator.h"

namespace nek {

UnmappedOperator::UnmappedOperator(const State &state, const nek_operator &op,
                                   const PartSequence &sequence)
    : state(state), parts(sequence.applied()) {
  for (int64_t index : outputsOf(op)) {
    const nek_function &function = state.module.functions[index];
    layouts.push_back({function.space, layouts.empty() ? 0 : size(),
                       state.localOffset(function.space, state.module.n_blocks),
                       function.n_components});
  }
  for (const PartLauncher &part : parts) {
    Call &call = calls.emplace_back(part.bind(part.kernels.apply));
    for (Call::Port &port : call.inputs)
      describe(part, call, port, columnsOf(op));
    for (Call::Port &port : call.outputs)
      describe(part, call, port, outputsOf(op));
  }
}

void UnmappedOperator::describe(const PartLauncher &part, Call &call,
                                Call::Port &port,
                                std::span<const int64_t> functions) const {
  const ElementSet &elementSet = part.elementSet();
  const Layout &layout = layouts[part.positionOf(port, functions)];
  port.offset =
      layout.at(state.localOffset(layout.space, elementSet.block()), 0) *
      state.module.value_bytes;
  nek_array &argument = call.arguments[port.argument];
  argument.stride = layout.stride();
  argument.add = 1;
  if (!elementSet.needsOwnMap(layout.space))
    return;
  requireMappable(state, layout.space, layout.dofs);
  call.holdings.push_back(std::make_shared<const Buffer>(Buffer::copyOf(
      state.device,
      elementSet.places(elementSet.localDofs(layout.space),
                        state.module.blocks[elementSet.block()].interleave))));
  argument.map = call.holdings.back()->data<int32_t>();
}

void UnmappedOperator::apply(const std::byte *x, std::byte *y) {
  state.device.zero(y, size() * state.module.value_bytes);
  for (size_t i = 0; i < parts.size(); ++i) {
    calls[i].aim(x, y);
    parts[i].launch(parts[i].kernels.apply, calls[i]);
  }
}

} // namespace nek
