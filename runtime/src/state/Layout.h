// Where values lie in an operator's vectors.

#ifndef NEK_RUNTIME_STATE_LAYOUT_H
#define NEK_RUNTIME_STATE_LAYOUT_H

#include "state/State.h"

namespace nek {

/// Of a function in a vector. All is counted in values.
struct Layout {
  int64_t size() const { return dofs * components; }
  /// From one component to the next, and from one DoF to the next.
  int64_t stride() const { return isInterlaced ? 1 : dofs; }
  int64_t step() const { return isInterlaced ? components : 1; }
  int64_t at(int64_t dof, int64_t component) const {
    return offset + dof * step() + component * stride();
  }

  bool operator==(const Layout &) const = default;

  int64_t space = -1;
  int64_t offset = 0;
  int64_t dofs = 0;
  int64_t components = 1;
  /// Never with one component.
  bool isInterlaced = false;
};

/// Of a function on its own.
Layout layoutOf(const State &state, int64_t function);

/// Of functions that follow one another.
std::vector<Layout> layoutsOf(const State &state,
                              std::span<const int64_t> functions);

int64_t vectorSize(const State &state, std::span<const int64_t> functions);

} // namespace nek

#endif // NEK_RUNTIME_STATE_LAYOUT_H
