// The entries at which an operator is the identity.

#ifndef NEK_RUNTIME_STATE_CONSTRAINTS_H
#define NEK_RUNTIME_STATE_CONSTRAINTS_H

#include "state/Layout.h"

namespace nek {

class Constraints {
public:
  /// Fails unless the operator is square and linear, and has these entries.
  Constraints(const State &state, const nek_operator &op,
              std::span<const int32_t> given);

  /// An operator's own, or else those of the one whose diagonal, matrix or
  /// adjoint it is; null for none. Fails if the vectors have changed since they
  /// were set.
  static const Constraints *of(const State &state, const nek_operator &op);

  /// Ascending, and each once.
  std::span<const int32_t> entries() const { return sorted; }

  bool contains(int64_t entry) const {
    return entry < std::ssize(flags) && flags[entry];
  }

  /// Whether any is in this function.
  bool touches(const Layout &layout) const;

  /// y[i] += x[i] at each.
  void passOn(Device &device, const std::byte *x, std::byte *y) const;

  /// Tells them from any others, past or present.
  const Revision revision;

private:
  const nek_operator &op;
  /// Of the vectors that the entries were given for.
  std::vector<Layout> layouts;
  std::vector<int32_t> sorted;
  std::vector<bool> flags;
  Buffer onDevice;
};

} // namespace nek

#endif // NEK_RUNTIME_STATE_CONSTRAINTS_H
