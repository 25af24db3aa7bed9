// Applies a square operator as if no space had a map.

#ifndef NEK_RUNTIME_PROBE_H
#define NEK_RUNTIME_PROBE_H

#include "Stages.h"

namespace nek {

class Probe {
public:
  /// The operator is a diagonal or its action, and its stages are arranged.
  Probe(const State &state, const nek_operator &op, const Stages &stages);

  /// Only clears y and launches kernels.
  void apply(const std::byte *x, std::byte *y);

  int64_t size() const { return layouts.back().offset + layouts.back().size(); }

  /// Of x and y alike, since inputs and outputs pair up.
  std::vector<Layout> layouts;

private:
  void describe(const Part &part, Call &call, Call::Port &port,
                std::span<const int64_t> functions) const;

  const State &state;
  std::span<const Part> parts;
  /// By part.
  std::vector<Call> calls;
};

} // namespace nek

#endif // NEK_RUNTIME_PROBE_H
