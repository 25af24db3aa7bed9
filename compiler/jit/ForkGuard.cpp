// Keeps `fork` from copying a lock that another thread of the JIT holds.

#include "jit/ForkGuard.h"

#include <pthread.h>

#include <memory>

namespace nekc::jit {

static std::shared_mutex forkMutex;

// The child's thread has another ID, and so cannot unlock the mutex.
[[gnu::constructor]] static void watchForks() {
  pthread_atfork([] { forkMutex.lock(); }, [] { forkMutex.unlock(); },
                 [] { std::construct_at(&forkMutex); });
}

ForkGuard::ForkGuard() : lock(forkMutex) {}

} // namespace nekc::jit
