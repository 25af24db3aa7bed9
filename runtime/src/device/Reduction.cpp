// The sum of many values on a device, in a fixed order.

#include "device/Reduction.h"

#include "base/Descriptor.h"

#include <algorithm>

namespace nek {

static constexpr int64_t kRunLength = 32;

void Reduction::resize(int64_t count) {
  if (count == termCount)
    return;
  termCount = -1;
  levels.clear();
  std::vector<int64_t> bounds = {0};
  int64_t remaining = count;
  do {
    int64_t end = bounds.back() + remaining;
    // No terms make one empty run.
    remaining = std::max<int64_t>(1, divideUp(remaining, kRunLength));
    for (int64_t run = 0; run < remaining; ++run)
      bounds.push_back(std::min(bounds.back() + kRunLength, end));
    levels.push_back(remaining);
  } while (remaining > 1);

  values.resize(device, bounds.back(), valueBytes);
  starts.assign(device, bounds);
  termCount = count;
}

void Reduction::run(void *total, bool add) const {
  int64_t first = 0;
  for (int64_t runs : levels) {
    bool isRoot = runs == 1;
    void *sums = isRoot ? total : terms() + (termCount + first) * valueBytes;
    device.sumSegments({.destination = sums,
                        .destinationStride = 0,
                        .index = nullptr,
                        .source = terms(),
                        .sourceStride = 0,
                        .start = starts.data<int64_t>() + first,
                        .count = runs,
                        .components = 1,
                        .add = isRoot && add});
    first += runs;
  }
}

} // namespace nek
