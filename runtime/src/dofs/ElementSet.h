// The elements that a kernel runs on, with their DoFs and signs.

#ifndef NEK_RUNTIME_DOFS_ELEMENTSET_H
#define NEK_RUNTIME_DOFS_ELEMENTSET_H

#include "dofs/FaceSet.h"

namespace nek {

/// Derived maps, scatter plans and sparsity patterns know the mesh only through
/// this. It holds until the state's structure changes.
class ElementSet {
public:
  ElementSet() = default;
  /// All the elements of a block.
  ElementSet(const State &state, int64_t block)
      : state(&state), blockIndex(block),
        elements(state.mesh.elementCount(block)) {}
  /// Those of a part. Ghosts come last, and only where it writes traces.
  ElementSet(const State &state, Caches &caches, const nek_part &part);

  int64_t block() const { return blockIndex; }
  int64_t count() const { return elements; }
  int64_t localDofs(int64_t space) const;

  /// The face set that chooses the elements. Null if they are the block's first
  /// so many, which lets kernels use the block's arrays as they are.
  const FaceSet *selection() const { return chosen.get(); }
  /// The block's number of the element set's i-th element.
  int64_t element(int64_t i) const { return chosen ? chosen->elements[i] : i; }

  /// Whether a space's functions need a map for the selection. `points` takes
  /// none: it has no values on faces, and a selected part only adds zeros to
  /// it.
  bool needsOwnMap(int64_t space) const {
    return chosen && space != NEK_SPACE_POINTS;
  }

  /// The element set's rows of an array that is [element of the block][each].
  template <typename T>
  std::vector<T> rowsOf(std::span<const T> all, int64_t each) const {
    std::vector<T> rows(elements * each);
    for (int64_t i = 0; i < elements; ++i)
      std::copy_n(all.data() + element(i) * each, each, rows.data() + i * each);
    return rows;
  }

  /// [element][local dof], whether or not the space has a map.
  std::vector<int32_t> readDofs(int64_t space) const;
  std::vector<int8_t> readSigns(int64_t space) const;
  /// [element][local]: places in an array of the block that is interleaved by
  /// `width` and begins at `start`. They must be below `kMaxIndices`.
  std::vector<int32_t> places(int64_t local, int64_t width,
                              int64_t start = 0) const;

  /// Tells the elements from any others, past or present.
  struct Key {
    int64_t block;
    int64_t count;
    int64_t selection;
    /// 0 without a selection.
    Revision mesh;

    auto operator<=>(const Key &) const = default;
  };

  /// Tells their DoFs and signs in a space.
  struct DofsKey {
    Key elements;
    int64_t space;
    Revision map;
    int64_t offset;

    auto operator<=>(const DofsKey &) const = default;
  };

  Key key() const;
  DofsKey dofsKey(int64_t space) const;

private:
  const State *state = nullptr;
  int64_t blockIndex = 0;
  int64_t elements = 0;
  int64_t chosenIndex = -1;
  std::shared_ptr<const FaceSet> chosen;
};

/// Fails unless a map's entries can name so many values of a space.
void requireMappable(const State &state, int64_t space, int64_t values);

} // namespace nek

#endif // NEK_RUNTIME_DOFS_ELEMENTSET_H
