// Ones that go to a few entries of a vector.

#ifndef NEK_RUNTIME_DEVICE_UNITENTRIES_H
#define NEK_RUNTIME_DEVICE_UNITENTRIES_H

#include "device/SignedSum.h"

namespace nek {

class UnitEntries {
public:
  /// 1 at each of these entries of y.
  void assign(Device &device, int64_t valueBytes,
              std::span<const int32_t> entries);

  void addTo(Device &device, std::byte *y) const {
    sum.run(device, y, one.data());
  }

private:
  SignedSum sum;
  Buffer one;
};

} // namespace nek

#endif // NEK_RUNTIME_DEVICE_UNITENTRIES_H
