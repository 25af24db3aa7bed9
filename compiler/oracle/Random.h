// Random numbers that are the same on every run.

#ifndef NEKC_ORACLE_RANDOM_H
#define NEKC_ORACLE_RANDOM_H

#include <algorithm>
#include <random>

namespace nekc::harness {

class Random {
public:
  /// In [-1, 1).
  double uniform() { return std::uniform_real_distribution(-1.0, 1.0)(engine); }

  size_t below(size_t count) {
    return std::uniform_int_distribution<size_t>(0, count - 1)(engine);
  }

  template <typename Range>
  void shuffle(Range &range) {
    std::ranges::shuffle(range, engine);
  }

private:
  std::mt19937_64 engine;
};

} // namespace nekc::harness

#endif // NEKC_ORACLE_RANDOM_H
