// What a diagonal's kernels miss where a map names a DoF twice in an element.

#ifndef NEK_RUNTIME_REPEATS_H
#define NEK_RUNTIME_REPEATS_H

#include "Additions.h"
#include "Part.h"

namespace nek {

/// If local DoFs i and j of an element are one DoF, as on a periodic mesh that
/// is one element wide, the element's entry (i, j) lies on the assembled
/// diagonal. It is found by applying the operator to the unit vector j.
class Repeats {
public:
  Repeats(const State &state, Caches &caches, const nek_operator &diagonal)
      : state(state), caches(caches), diagonal(diagonal) {}

  /// Searches the maps, after a change of the state's structure.
  void find();

  /// Computes the missing entries, if any. With unchanged maps, addresses stay.
  void measure();

  /// Adds them to the diagonal.
  void addTo(std::byte *y) const;

private:
  /// Two local DoFs of one element that are the same DoF.
  struct Pair {
    /// In the block's layout.
    int64_t row;
    int64_t column;
    /// Among the output's repeated DoFs.
    int64_t target;
    /// The product of their signs.
    int sign;
  };

  /// Pairs that one application serves: those of an element share a column.
  using Round = std::vector<Pair>;

  struct Output {
    /// By block.
    std::vector<std::vector<Round>> rounds;
    std::vector<int32_t> dofs;
    Additions missing;
  };

  Output search(int64_t space) const;

  /// Applies the operator to each element of a block on its own. The vectors
  /// are on the device, as [function][component] and then the block's layout.
  void applyLocally(std::span<const Part> action, int64_t block, std::byte *x,
                    std::byte *y) const;

  /// Adds a block's entries to `missing`, which is [component][repeated DoF].
  void measure(std::span<const Part> action, size_t index, int64_t block,
               std::vector<double> &missing) const;

  const State &state;
  Caches &caches;
  const nek_operator &diagonal;
  std::vector<Output> outputs;
};

} // namespace nek

#endif // NEK_RUNTIME_REPEATS_H
