// Timing in a thread's CPU time, which other processes disturb least.

#include "harness/Stopwatch.h"

#include <algorithm>
#include <ctime>
#include <limits>

namespace nekc::harness {

static double now() {
  timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) +
         1e-9 * static_cast<double>(time.tv_nsec);
}

double timeOnce(const std::function<void()> &work) {
  double start = now();
  work();
  return now() - start;
}

double timeBest(const std::function<void()> &work, double budget) {
  constexpr int kFewestRuns = 5;
  // Reading the clock is a system call, so shorter work is timed in batches.
  constexpr double kShortestRun = 1e-4;

  double best = std::numeric_limits<double>::infinity();
  int calls = 1;
  for (int runs = 0; runs < kFewestRuns || budget > 0;) {
    double seconds = timeOnce([&] {
      for (int call = 0; call < calls; ++call)
        work();
    });
    budget -= seconds;
    if (seconds < kShortestRun) {
      calls *= 2;
    } else {
      best = std::min(best, seconds / calls);
      ++runs;
    }
  }
  return best;
}

} // namespace nekc::harness
