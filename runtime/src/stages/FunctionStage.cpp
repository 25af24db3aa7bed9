// Kernels whose outputs are functions.

#include "stages/FunctionStage.h"

namespace nek {

void FunctionStage::findUnwritten(Binding &binding,
                                  const Layout &layout) const {
  const nek_module &module = state.module;
  for (int64_t component = 0; component < layout.components; ++component)
    for (int64_t block = 0; block < module.n_blocks; ++block) {
      // A last group of elements that has padding is cleared as a whole.
      const int64_t width = module.blocks[block].interleave;
      markUnwritten(
          binding, layout.at(state.blockOffset(layout.space, block), component),
          state.blockSize(layout.space, block),
          writtenElements(block) / width * width *
              localDofs(module, block, layout.space));
    }
}

void FunctionStage::bindFunction(Binding &binding,
                                 const FunctionIndexing &indexing,
                                 size_t position) const {
  const int64_t space = indexing.layout.space;
  std::vector<Contribution> terms(parts.size());
  std::vector<nek_array *> outputs(parts.size());
  for (size_t i = 0; i < parts.size(); ++i)
    for (Call::Port &port : binding.calls[i].outputs) {
      if (parts[i].positionOf(port, outputsOf(op)) != position)
        continue;
      const ElementSet &elementSet = parts[i].elementSet();
      nek_array &output = binding.calls[i].arguments[port.argument];
      port.offset = indexing.describe(output, elementSet, caches,
                                      binding.calls[i].holdings);
      output.add = binding.adds || !isMain(parts[i].declared);
      // A selection's own map names each entry once, so any order will do.
      if (!indexing.isMapped())
        continue;
      outputs[i] = &output;
      terms[i] = {parts[i].split(), elementSet.localDofs(space),
                  [&elementSet, space] { return elementSet.readDofs(space); },
                  elementSet.dofsKey(space)};
    }
  if (indexing.isMapped())
    accumulate(binding, indexing.layout, terms, outputs);
  else
    findUnwritten(binding, indexing.layout);
}

void FunctionStage::bindOutputs(Binding &binding) {
  const std::vector<FunctionIndexing> outputs = indexingsOf(
      state, outputsOf(op), outputSigns, Constraints::of(state, op));
  for (size_t position = 0; position < outputs.size(); ++position)
    bindFunction(binding, outputs[position], position);
}

} // namespace nek
