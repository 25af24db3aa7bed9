// The sum of many values on a device, in a fixed order.

#ifndef NEK_RUNTIME_DEVICE_REDUCTION_H
#define NEK_RUNTIME_DEVICE_REDUCTION_H

#include "device/Buffer.h"

namespace nek {

/// Sums runs of values, then runs of those sums, and so on. The rounding error
/// grows with the logarithm of the count.
class Reduction {
public:
  Reduction(Device &device, int64_t valueBytes)
      : device(device), valueBytes(valueBytes) {}

  /// An unchanged count keeps all addresses.
  void resize(int64_t count);

  /// Where the values to be summed go.
  std::byte *terms() const { return values.data(); }

  /// Sets `*total` to their sum, or adds that to it.
  void run(void *total, bool add) const;

private:
  Device &device;
  int64_t valueBytes;
  int64_t termCount = -1;
  /// The terms, then the sum of each run but the last, which is the total.
  Buffer values;
  /// Where each run starts in `values`, and where the last one ends.
  Buffer starts;
  /// The number of runs on each level of the tree, from the leaves.
  std::vector<int64_t> levels;
};

} // namespace nek

#endif // NEK_RUNTIME_DEVICE_REDUCTION_H
