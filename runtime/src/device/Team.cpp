// The host's threads.

#include "device/Team.h"

#include "device/Fork.h"

#include <cfenv>
#include <exception>
#include <mutex>

#ifdef NEK_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace nek {

namespace {

/// The order that OpenMP's fork and join give, which ThreadSanitizer cannot see
/// in a library that it has not instrumented.
struct Edge {
#ifdef NEK_THREAD_SANITIZER
  void leave() { __tsan_release(this); }
  void arrive() { __tsan_acquire(this); }
#else
  void leave() {}
  void arrive() {}
#endif
};

struct Job {
  const std::function<void(int64_t)> &body;
  int firstFailure;
  std::exception_ptr failure = nullptr;
  std::mutex failureMutex = {};
  /// The caller's rounding and treatment of subnormals, which change the bits.
  std::fenv_t environment = {};
  Edge start = {}, end = {};
};

void runTask(void *opaque, int task) {
  Job &job = *static_cast<Job *>(opaque);
  job.start.arrive();
  std::fenv_t own;
  std::fegetenv(&own);
  std::fesetenv(&job.environment);
  try {
    job.body(task);
  } catch (...) {
    std::scoped_lock lock(job.failureMutex);
    if (task < job.firstFailure) {
      job.firstFailure = task;
      job.failure = std::current_exception();
    }
  }
  std::fesetenv(&own);
  job.end.leave();
}

} // namespace

void Team::fork(int tasks, const std::function<void(int64_t)> &body) const {
  Job job = {body, tasks};
  std::fegetenv(&job.environment);
  job.start.leave();
  // The whole team even for few tasks: libgomp ends the threads left out.
  forkThreads(threads, tasks, runTask, &job);
  job.end.arrive();
  if (job.failure)
    std::rethrow_exception(job.failure);
}

} // namespace nek
