// The two ceilings on a kernel's speed, measured on one core.

#ifndef NEKC_HARNESS_ROOFLINE_H
#define NEKC_HARNESS_ROOFLINE_H

#include <cstdint>

namespace nekc::harness {

struct Roofline {
  double flopsPerSecond = 0;
  double bytesPerSecond = 0;
};

/// With vectors of `width` doubles, which the host must have. Bandwidth is that
/// of streaming through `workingSet` bytes, wherever in the caches they fit.
Roofline measureRoofline(int width, bool hasFma, int64_t workingSet);

} // namespace nekc::harness

#endif // NEKC_HARNESS_ROOFLINE_H
