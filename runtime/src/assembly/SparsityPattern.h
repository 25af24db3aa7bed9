// The sparsity of a matrix operator, and where its elements' entries go.

#ifndef NEK_RUNTIME_ASSEMBLY_SPARSITYPATTERN_H
#define NEK_RUNTIME_ASSEMBLY_SPARSITYPATTERN_H

#include "dofs/ElementSet.h"
#include "state/Layout.h"

namespace nek {

/// Compressed sparse rows, with ascending columns. It follows from the maps
/// alone, and a square matrix has its whole diagonal.
class SparsityPattern {
public:
  /// What one function of the rows or columns gives to the pattern.
  struct FunctionKey {
    int64_t dofs;
    int64_t components;
    int64_t step;
    std::vector<ElementSet::DofsKey> byPart;

    auto operator<=>(const FunctionKey &) const = default;
  };

  struct Key {
    std::vector<FunctionKey> rows;
    std::vector<FunctionKey> columns;

    auto operator<=>(const Key &) const = default;
  };

  /// Tells one part's `places` from any others.
  struct PlacesKey {
    Key pattern;
    size_t part;

    auto operator<=>(const PlacesKey &) const = default;
  };

  /// For the element sets of the operator's parts. Takes time linear in the
  /// entries of the element matrices, besides sorting each row.
  SparsityPattern(const State &state, const nek_operator &op,
                  std::span<const ElementSet> elementSets, Key key);

  /// Equal for operators with one pattern.
  static Key keyOf(const State &state, const nek_operator &op,
                   std::span<const ElementSet> elementSets);

  int64_t rowCount() const { return std::ssize(rowStarts) - 1; }

  /// Among the values.
  int32_t diagonalOf(int32_t row) const;

  /// Equal for patterns with the same rows and columns.
  uint64_t digest() const;

  Key key;
  int64_t columnCount;
  std::vector<int32_t> rowStarts;
  std::vector<int32_t> columns;
  /// By part, on the device: each entry's place, [element][row][column].
  std::vector<Buffer> places;
  /// Whether the caller has been given these rows and columns.
  mutable bool isKnown = false;
};

} // namespace nek

#endif // NEK_RUNTIME_ASSEMBLY_SPARSITYPATTERN_H
