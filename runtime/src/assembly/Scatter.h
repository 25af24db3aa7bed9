// Adding to shared DoFs in parallel, with the same bits on every run.

#ifndef NEK_RUNTIME_ASSEMBLY_SCATTER_H
#define NEK_RUNTIME_ASSEMBLY_SCATTER_H

#include "assembly/SparsityPattern.h"
#include "launch/Split.h"
#include "state/Layout.h"

#include <functional>
#include <variant>

namespace nek {

/// What one part adds, through a map, to a stretch of y. By default, nothing.
struct Contribution {
  using MapKey = std::variant<std::monostate, ElementSet::DofsKey,
                              SparsityPattern::PlacesKey>;

  Split split;
  /// The map's entries for an element.
  int64_t local = 0;
  /// Gives the map, in DoFs. The key tells it from any other.
  std::function<std::vector<int32_t>()> read = [] {
    return std::vector<int32_t>();
  };
  MapKey key;
};

/// Contributions whose order would matter are set aside, each DoF's in a
/// segment of an overflow buffer, and a second pass adds them in order.
///
/// On a CPU, the first range that touches a DoF adds to it directly and later
/// ones are set aside, which gives the bits of one thread. On a GPU, atomic
/// additions come in any order. That is harmless for two onto a zero, since
/// a + b = b + a, and for one onto anything; a DoF with more has all set aside.
class Scatter {
public:
  /// A CPU's plan is for one part. A GPU's is for all, which add onto zeros or
  /// onto what y holds. Takes linear time.
  Scatter(const State &state, const Layout &layout,
          std::span<const Contribution> parts, bool ontoZeros);

  /// The values that each component needs in the overflow buffer.
  int64_t overflowSize() const { return overflowCount; }

  /// Makes an output of one of the parts follow the plan.
  void redirect(nek_array &output, size_t part, void *overflow) const;

  /// The second pass, after the kernels of all the parts. The layout has the
  /// DoFs and step of the plan's.
  void finish(const Layout &layout, std::byte *y, const void *overflow) const;

private:
  /// Gives each of these entries of the maps its place in the overflow buffer.
  void setAside(const Layout &layout, std::span<int32_t *const> entries);

  const State &state;
  bool ontoZeros;
  int64_t overflowCount = 0;
  /// By part, with ~k in place of a DoF for entry k of the overflow buffer.
  std::vector<Buffer> maps;
  /// The DoFs that overflow, and the bounds of their segments.
  Buffer crowded;
  Buffer starts;
};

} // namespace nek

#endif // NEK_RUNTIME_ASSEMBLY_SCATTER_H
