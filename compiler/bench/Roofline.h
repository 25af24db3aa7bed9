// The two ceilings on a kernel's speed, as measured.

#ifndef NEKC_BENCH_ROOFLINE_H
#define NEKC_BENCH_ROOFLINE_H

#include "nek_module.h"

namespace nekc::harness {

struct Roofline {
  /// 0 where it is not known.
  double flopsPerSecond = 0;
  double bytesPerSecond = 0;
};

/// Of so many threads, with vectors of `width` doubles, which they must have.
/// Bandwidth is that of streaming through `workingSet` bytes, wherever in the
/// caches they fit.
Roofline measureRoofline(int width, bool hasFma, int64_t workingSet,
                         int threads);

/// Only the bandwidth, from copies within the device.
Roofline measureGpuRoofline(const nek_module &module, const char *device,
                            int64_t workingSet);

} // namespace nekc::harness

#endif // NEKC_BENCH_ROOFLINE_H
