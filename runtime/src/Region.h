// The elements that a kernel runs on, with their DoFs and signs.

#ifndef NEK_RUNTIME_REGION_H
#define NEK_RUNTIME_REGION_H

#include "Cache.h"
#include "State.h"

namespace nek {

/// Derived maps, scatter plans and sparsity patterns know the mesh only through
/// this. It holds until the state's structure changes.
class Region {
public:
  Region() = default;
  /// All the elements of a block.
  Region(const State &state, int64_t block)
      : state(&state), blockIndex(block), elements(state.elementCount(block)) {}
  Region(const State &state, const nek_part &part)
      : Region(state, part.block) {}

  int64_t block() const { return blockIndex; }
  int64_t count() const { return elements; }
  int64_t localDofs(int64_t space) const;

  /// These three are on the device; the last two are null where there is none.
  std::byte *coordinates() const;
  const int32_t *map(int64_t space) const;
  const int8_t *signs(int64_t space) const;

  /// [element][local dof], whether or not the space has a map.
  std::vector<int32_t> readDofs(int64_t space) const;
  std::vector<int8_t> readSigns(int64_t space) const;

  /// Tells those two from any others, past or present.
  Key key(int64_t space) const;

private:
  const State *state = nullptr;
  int64_t blockIndex = 0;
  int64_t elements = 0;
};

/// Fails unless a map's entries can name so many values of a space.
void requireMappable(const State &state, int64_t space, int64_t values);

} // namespace nek

#endif // NEK_RUNTIME_REGION_H
