// Lets a target spread work of its own evenly through a kernel.

#ifndef NEKC_SCHEDULE_PACER_H
#define NEKC_SCHEDULE_PACER_H

#include "mlir/IR/Value.h"

namespace nekc::schedule {

class Pacer {
public:
  virtual ~Pacer() = default;

  /// Starts code of so many instructions in all, which runs `trips` times.
  virtual void begin(mlir::Value trip, int64_t trips, int64_t instructions) {}
  /// Tells that some of one trip's instructions have been emitted.
  virtual void advance(int64_t instructions) {}
  virtual void finish() {}
};

} // namespace nekc::schedule

#endif // NEKC_SCHEDULE_PACER_H
