// Applies a square operator as if no space had a map.

#ifndef NEK_RUNTIME_ASSEMBLY_UNMAPPEDOPERATOR_H
#define NEK_RUNTIME_ASSEMBLY_UNMAPPEDOPERATOR_H

#include "launch/PartSequence.h"

namespace nek {

class UnmappedOperator {
public:
  /// The operator is a diagonal or its action, and its parts are arranged.
  UnmappedOperator(const State &state, const nek_operator &op,
                   const PartSequence &sequence);

  /// Only clears y and launches kernels.
  void apply(const std::byte *x, std::byte *y);

  int64_t size() const { return layouts.back().offset + layouts.back().size(); }

  /// Of x and y alike, since inputs and outputs pair up.
  std::vector<Layout> layouts;

private:
  void describe(const PartLauncher &part, Call &call, Call::Port &port,
                std::span<const int64_t> functions) const;

  const State &state;
  std::span<const PartLauncher> parts;
  /// By part.
  std::vector<Call> calls;
};

} // namespace nek

#endif // NEK_RUNTIME_ASSEMBLY_UNMAPPEDOPERATOR_H
