// The two stages of an operator that is one number.

#include "stages/NumberStages.h"

namespace nek {

void TermStage::arrange() {
  int64_t count = 0;
  for (const PartLauncher &part : parts)
    if (part.declared.stage == NEK_STAGE_OUTPUT)
      count += part.elementSet().count();
  sum.resize(count);
  terms.data = sum.terms();
}

void TermStage::bindOutputs(Binding &binding) {
  int64_t offset = 0;
  for (size_t i = 0; i < parts.size(); ++i)
    for (Call::Port &port : binding.calls[i].outputs) {
      port.offset = offset * state.module.value_bytes;
      offset += parts[i].elementSet().count();
    }
}

} // namespace nek
