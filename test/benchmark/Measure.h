// How the peers' programs time an operator and report the result.
#ifndef NEKC_TEST_BENCHMARK_MEASURE_H
#define NEKC_TEST_BENCHMARK_MEASURE_H

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <limits>

namespace peer {

/// The thread's CPU time, which spares a peer the time lost to other processes.
inline double threadSeconds() {
  timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

/// The shortest of several runs of `apply`. As with `nekc bench`, there are at
/// least five, and they take the seconds in PEER_SECONDS together.
inline double bestSeconds(const std::function<void()> &apply) {
  constexpr int kMinRuns = 5;
  const char *given = std::getenv("PEER_SECONDS");
  const double budget = given ? std::atof(given) : 0.4;
  double best = std::numeric_limits<double>::infinity(), total = 0;
  for (int run = 0; run < kMinRuns || total < budget; ++run) {
    const double start = threadSeconds();
    apply();
    const double seconds = threadSeconds() - start;
    best = std::min(best, seconds);
    total += seconds;
  }
  return best;
}

/// Prints the line that sides.py reads. `error` is relative.
inline void report(const char *variant, std::size_t dofs, double seconds,
                   double error) {
  std::printf("%s %zu %.6e %.1e\n", variant, dofs, seconds, error);
}

} // namespace peer

#endif // NEKC_TEST_BENCHMARK_MEASURE_H
