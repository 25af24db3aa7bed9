// How a kernel's elements are divided among threads.

#ifndef NEK_RUNTIME_LAUNCH_SPLIT_H
#define NEK_RUNTIME_LAUNCH_SPLIT_H

#include "base/Descriptor.h"

#include <compare>

namespace nek {

/// Elements [begin, end) of an element set.
struct Stretch {
  int64_t begin = 0;
  int64_t end = 0;
};

/// Each thread takes one range of whole batches. Taken in order, they add to y
/// exactly as one call on all elements does.
struct Split {
  /// Of a range; that of `ranges` is the end.
  int64_t begin(int64_t range) const {
    if (range == 0 || range == ranges)
      return range == 0 ? 0 : count;
    return divideUp(count, width) * range / ranges * width;
  }

  auto operator<=>(const Split &) const = default;

  int64_t count = 0;
  /// The elements of a batch.
  int64_t width = 1;
  int64_t ranges = 1;
};

} // namespace nek

#endif // NEK_RUNTIME_LAUNCH_SPLIT_H
