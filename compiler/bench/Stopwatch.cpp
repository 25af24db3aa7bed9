// Times work, once or at its best.

#include "bench/Stopwatch.h"

#include <algorithm>
#include <ctime>
#include <limits>

namespace nekc::harness {

static double now(Clock clock) {
  timespec time;
  clock_gettime(clock == Clock::Thread ? CLOCK_THREAD_CPUTIME_ID
                                       : CLOCK_MONOTONIC,
                &time);
  return static_cast<double>(time.tv_sec) +
         1e-9 * static_cast<double>(time.tv_nsec);
}

double timeOnce(const std::function<void()> &work, Clock clock) {
  double start = now(clock);
  work();
  return now(clock) - start;
}

double timeBest(const std::function<void()> &work, double budget, Clock clock) {
  constexpr int kFewestRuns = 5;
  // Reading the clock is a system call, so shorter work is timed in batches.
  constexpr double kShortestRun = 1e-4;

  double best = std::numeric_limits<double>::infinity();
  int calls = 1;
  for (int runs = 0; runs < kFewestRuns || budget > 0;) {
    auto batch = [&] {
      for (int call = 0; call < calls; ++call)
        work();
    };
    double seconds = timeOnce(batch, clock);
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
