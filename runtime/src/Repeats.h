// What a diagonal's kernels miss where a map names a DoF twice in an element.

#ifndef NEK_RUNTIME_REPEATS_H
#define NEK_RUNTIME_REPEATS_H

#include "State.h"

#include <functional>

namespace nek {

/// If local DoFs i and j of an element are one DoF, as on a periodic mesh that
/// is one element wide, the element's entry (i, j) lies on the assembled
/// diagonal. It is found by applying the operator to the unit vector j.
class Repeats {
public:
  /// Applies the operator to each element of a block on its own. The vectors
  /// are on the device, as [function][component] and then the block's layout.
  using LocalAction =
      std::function<void(int64_t block, std::byte *x, std::byte *y)>;

  Repeats(const State &state, const nek_operator &diagonal)
      : state(state), diagonal(diagonal) {}

  /// Whether there are any. Searches the maps once after they have changed.
  bool find();

  /// Computes the missing entries. With unchanged maps, addresses stay.
  void measure(const LocalAction &action);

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
  };

  /// Pairs that one application serves: those of an element share a column.
  using Round = std::vector<Pair>;

  struct Output {
    /// By block.
    std::vector<std::vector<Round>> rounds;
    /// The repeated DoFs, and what each lacks, as [component][dof].
    Buffer dofs;
    Buffer missing;
    int64_t count = 0;
  };

  Output search(int64_t space) const;
  void measure(const LocalAction &action, size_t index, int64_t block,
               std::vector<double> &missing) const;

  const State &state;
  const nek_operator &diagonal;
  Revision foundAt = 0;
  std::vector<Output> outputs;
};

} // namespace nek

#endif // NEK_RUNTIME_REPEATS_H
