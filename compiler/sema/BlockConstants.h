// Numbers that are known when compiling, but differ between blocks.
//
// On an interior face such a number has two values, so it must not be folded.
// The first evaluation of each block notes the values of consts, and of
// `select`s with a known condition. Operators with `dS` are then evaluated
// again, with a symbol for each that differed.

#ifndef NEKC_SEMA_BLOCKCONSTANTS_H
#define NEKC_SEMA_BLOCKCONSTANTS_H

#include "sema/Value.h"

namespace nekc::frontend {

/// Shared by all blocks.
class BlockConstants {
public:
  /// Notes one block's value of an entry of a tensor.
  void note(Occurrence occurrence, size_t entry, double value, Range text) {
    Sighting &first =
        sightings.try_emplace({occurrence, entry}, Sighting{value})
            .first->second;
    if (first.value == value || first.index)
      return;
    first.index = texts.size();
    texts.push_back(text);
  }

  /// That of its symbol, if it has differed.
  std::optional<int> indexOf(Occurrence occurrence, size_t entry) const {
    return sightings.lookup({occurrence, entry}).index;
  }

  Range textOf(int index) const { return texts[index]; }

private:
  struct Sighting {
    double value = 0;
    std::optional<int> index = {};
  };

  llvm::DenseMap<std::pair<Occurrence, size_t>, Sighting> sightings;
  std::vector<Range> texts;
};

} // namespace nekc::frontend

#endif // NEKC_SEMA_BLOCKCONSTANTS_H
