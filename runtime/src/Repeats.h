// What a diagonal's kernels miss where two coupled local DoFs are one DoF.

#ifndef NEK_RUNTIME_REPEATS_H
#define NEK_RUNTIME_REPEATS_H

#include "Additions.h"
#include "Stages.h"

namespace nek {

/// If local DoFs i and j are one DoF, the entry (i, j) lies on the assembled
/// diagonal. They may be in one element, as on a periodic mesh that is one
/// element wide, or under `dS` in two neighbours. The entry is found by
/// applying the operator, without its maps, to the unit vector j.
class Repeats {
public:
  Repeats(const State &state, Caches &caches, const nek_operator &diagonal)
      : state(state), caches(caches), diagonal(diagonal) {}

  /// Searches the maps, after a change of the state's structure.
  void find();

  /// Computes the missing entries, if any. With unchanged maps, addresses stay.
  /// `own` is the diagonal's, and is set up.
  void measure(const Stages &own);

  /// Adds them to the diagonal.
  void addTo(std::byte *y) const;

private:
  /// Two local DoFs that are the same DoF. They are equal in an element that is
  /// its own neighbour, where the kernels have only a part of the entry.
  struct Pair {
    /// As if the space had no map.
    int64_t row;
    int64_t column;
    /// Among the output's repeated DoFs.
    int32_t target;
    /// The product of their signs.
    int sign;
  };

  /// Pairs that one application serves: only one column reaches each row.
  using Round = std::vector<Pair>;

  struct Output {
    /// By the colour of the column's element, and its turn within that.
    std::map<std::pair<int, int>, Round> rounds;
    std::vector<int32_t> dofs;
    Additions missing;
  };

  class Search;

  const State &state;
  Caches &caches;
  const nek_operator &diagonal;
  std::vector<Output> outputs;
};

} // namespace nek

#endif // NEK_RUNTIME_REPEATS_H
