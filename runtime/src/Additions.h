// Known numbers that go to a few entries of y.

#ifndef NEK_RUNTIME_ADDITIONS_H
#define NEK_RUNTIME_ADDITIONS_H

#include "Layout.h"

namespace nek {

class Additions {
public:
  /// `values` is [component][dof], over `dofs`. With unchanged sizes, addresses
  /// stay.
  void assign(const State &state, const Layout &layout,
              std::vector<int32_t> dofs, std::span<const double> values);

  /// 1 at each of these entries of y.
  void assignOnes(const State &state, std::span<const int32_t> entries);

  void addTo(const State &state, std::byte *y) const;

private:
  Layout layout;
  int64_t count = 0;
  Buffer index;
  Buffer starts;
  Buffer terms;
};

} // namespace nek

#endif // NEK_RUNTIME_ADDITIONS_H
