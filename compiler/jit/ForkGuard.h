// Keeps `fork` from copying a lock that another thread of the JIT holds.

#ifndef NEKC_JIT_FORKGUARD_H
#define NEKC_JIT_FORKGUARD_H

#include <shared_mutex>

namespace nekc::jit {

/// A `fork` on another thread waits while one of these exists. LLVM and the
/// tables of elements have locks that the child could otherwise never take.
class ForkGuard {
public:
  ForkGuard();

private:
  std::shared_lock<std::shared_mutex> lock;
};

} // namespace nekc::jit

#endif // NEKC_JIT_FORKGUARD_H
