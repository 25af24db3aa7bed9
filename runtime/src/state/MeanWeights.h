// The weights that turn a sum over the elements at a DoF into their mean.

#ifndef NEK_RUNTIME_STATE_MEANWEIGHTS_H
#define NEK_RUNTIME_STATE_MEANWEIGHTS_H

#include "state/State.h"

namespace nek {

/// The fields whose role is NEK_SHARE, each made when it is first needed.
class MeanWeights {
public:
  /// On the device, for the elements of the operator's blocks. The address
  /// changes only with the size of the space.
  std::byte *of(const State &state, const nek_operator &op, int64_t space);

private:
  struct Field {
    Buffer values;
    /// The state's structure when it was filled; 0 for never.
    Revision filledAt = 0;
  };

  /// By the space, and the blocks that count.
  std::map<std::pair<int64_t, std::vector<int64_t>>, Field> fields;
};

} // namespace nek

#endif // NEK_RUNTIME_STATE_MEANWEIGHTS_H
