// Applies a square operator as if no space had a map.

#ifndef NEK_RUNTIME_PROBE_H
#define NEK_RUNTIME_PROBE_H

#include "Stages.h"

namespace nek {

class Probe {
public:
  /// The stages are set up, and are the diagonal's or its action's.
  Probe(const State &state, const nek_operator &diagonal, const Stages &stages);

  /// Both vectors are on the host.
  std::vector<double> apply(std::span<const double> x);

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
  Buffer input;
  Buffer output;
};

} // namespace nek

#endif // NEK_RUNTIME_PROBE_H
