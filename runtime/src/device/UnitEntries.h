// Ones that go to a few entries of a vector.

#ifndef NEK_RUNTIME_DEVICE_UNITENTRIES_H
#define NEK_RUNTIME_DEVICE_UNITENTRIES_H

#include "device/SignedSum.h"
#include "state/State.h"

namespace nek {

class UnitEntries {
public:
  /// 1 at each of these entries of y.
  void assignOnes(const State &state, std::span<const int32_t> entries);

  void addTo(const State &state, std::byte *y) const {
    sum.run(state.device, y, one.data());
  }

private:
  SignedSum sum;
  Buffer one;
};

} // namespace nek

#endif // NEK_RUNTIME_DEVICE_UNITENTRIES_H
