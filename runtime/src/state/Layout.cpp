// Where values lie in an operator's vectors.

#include "state/Layout.h"

#include "base/Descriptor.h"

namespace nek {

Layout layoutOf(const State &state, int64_t function) {
  const nek_function &declared = state.module.functions[function];
  return {.space = declared.space,
          .dofs = state.spaceSize(declared.space),
          .components = declared.n_components,
          .isInterlaced =
              declared.n_components > 1 && state.isInterlaced(declared.space)};
}

std::vector<Layout> layoutsOf(const State &state,
                              std::span<const int64_t> functions) {
  std::vector<Layout> layouts;
  int64_t offset = 0;
  for (int64_t function : functions) {
    Layout &layout = layouts.emplace_back(layoutOf(state, function));
    layout.offset = offset;
    offset += layout.size();
  }
  return layouts;
}

int64_t vectorSize(const State &state, std::span<const int64_t> functions) {
  int64_t size = 0;
  for (int64_t function : functions)
    size += state.functionSize(function);
  return size;
}

} // namespace nek
