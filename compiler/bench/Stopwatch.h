// Times work, once or at its best.

#ifndef NEKC_BENCH_STOPWATCH_H
#define NEKC_BENCH_STOPWATCH_H

#include <cstdint>
#include <functional>
#include <vector>

namespace nekc::harness {

enum class Clock : uint8_t {
  /// This thread's CPU time, which other processes disturb least.
  Thread,
  /// For work that this thread waits for.
  Wall
};

/// The seconds that `work` takes, once.
double timeOnce(const std::function<void()> &work, Clock clock);

/// The fastest of five or more runs, which together take `budget` seconds.
double timeBest(const std::function<void()> &work, double budget, Clock clock);

/// Doubles that start on a cache line.
class AlignedArray {
public:
  explicit AlignedArray(int64_t count) : lines((count + 7) / 8 + 1) {}

  double *data() { return reinterpret_cast<double *>(lines.data()); }

private:
  struct alignas(64) Line {
    double values[8];
  };
  std::vector<Line> lines;
};

} // namespace nekc::harness

#endif // NEKC_BENCH_STOPWATCH_H
