// The weights that turn a sum over the elements at a DoF into their mean.

#ifndef NEK_RUNTIME_SHARES_H
#define NEK_RUNTIME_SHARES_H

#include "State.h"

#include <map>

namespace nek {

/// The fields whose role is NEK_SHARE, each made when it is first needed.
class Shares {
public:
  /// On the device. The address changes only with the size of the space.
  std::byte *of(const State &state, int64_t space);

private:
  struct Field {
    Buffer values;
    /// The state's structure when it was filled; 0 for never.
    Revision filledAt = 0;
  };

  std::map<int64_t, Field> bySpace;
};

} // namespace nek

#endif // NEK_RUNTIME_SHARES_H
