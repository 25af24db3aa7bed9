// An operator's traces, and the maps through which neighbours read them.

#ifndef NEK_RUNTIME_LAUNCH_EXCHANGES_H
#define NEK_RUNTIME_LAUNCH_EXCHANGES_H

#include "dofs/FunctionIndexing.h"

#include <map>

namespace nek {

/// The traces of an exchange are [component][writing part][record], so that one
/// map reaches those of every block.
class Exchanges {
public:
  Exchanges(const State &state, Caches &caches, const nek_operator &op)
      : state(state), caches(caches), op(op) {}

  /// Follows a change of the state's structure. The traces stay as they are
  /// unless the mesh's revision has changed too.
  void arrange();

  /// The argument for one of the trace slots, of a kernel on this element set.
  nek_array describe(const nek_slot &slot, const ElementSet &elementSet,
                     Holdings &holdings) const;

  /// When an exchange of fixed traces was last written; 0 for any other.
  Revision writtenAt(int64_t index) const { return all.at(index).writtenAt; }
  void markWritten(int64_t index) {
    all.at(index).writtenAt = state.revision();
  }

  /// Whether an exchange has fixed traces that come from a bound field.
  bool isWatched(int64_t index) const { return all.at(index).isWatched; }
  void markWatched(int64_t index) { all.at(index).isWatched = true; }
  void unmarkWatched() {
    for (auto &[index, exchange] : all)
      exchange.isWatched = false;
  }

private:
  /// The part that writes a block's records.
  struct Writer {
    ElementSet elementSet;
    /// Of its records within a component.
    int64_t start = 0;
    int64_t width = 1;
    /// The values of a record.
    int64_t size = 0;
  };

  struct Exchange {
    /// By block.
    std::map<int64_t, Writer> writers;
    /// From one component to the next.
    int64_t stride = 0;
    Buffer values;
    Revision writtenAt = 0;
    bool isWatched = false;
  };

  /// [element][face][point], for the elements of a reader.
  std::vector<int32_t> mapNeighbours(int64_t index,
                                     const ElementSet &reader) const;
  struct NeighboursKey;
  /// Equal for readers with one map, in any operator.
  NeighboursKey keyOf(int64_t index, const ElementSet &reader) const;

  const State &state;
  Caches &caches;
  const nek_operator &op;
  /// By the module's index.
  std::map<int64_t, Exchange> all;
};

} // namespace nek

#endif // NEK_RUNTIME_LAUNCH_EXCHANGES_H
