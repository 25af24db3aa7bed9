// Runs a grid, with each thread block as cooperative fibers.

#ifndef NEKC_SIMULATOR_LAUNCH_H
#define NEKC_SIMULATOR_LAUNCH_H

#include "Library.h"
#include "Memory.h"

#include <memory>
#include <string>

namespace nekc::simulator {

struct Launch {
  std::string name;
  const Kernel *kernel = nullptr;
  /// Fails the launch if it has been unloaded.
  std::weak_ptr<const Library> library;
  Heap *heap = nullptr;
  unsigned blocks = 0;
  unsigned threads = 0;
  unsigned sharedBytes = 0;
  std::vector<std::vector<std::byte>> parameters;
};

/// Blocks and threads take turns in the order that NEK_SIM_ORDER names. Only
/// one launch can run at a time.
void run(Launch &launch);

/// What the kernels of `run` call.
extern const Hooks kHooks;

} // namespace nekc::simulator

#endif // NEKC_SIMULATOR_LAUNCH_H
