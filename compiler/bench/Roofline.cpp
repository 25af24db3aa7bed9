// The two ceilings on a kernel's speed, as measured.

#include "bench/Roofline.h"

#include "bench/Stopwatch.h"
#include "harness/Session.h"

#include <algorithm>
#include <barrier>
#include <future>

namespace nekc::harness {
namespace {

enum class Loop : uint8_t { MultiplyAdd, Read, Triad };

/// Independent multiply-adds: enough to fill the pipelines, and few enough for
/// 16 registers.
constexpr int kChains = 12;
constexpr int kSteps = 1 << 14;
constexpr int kStreams = 3;
/// Seconds for each measurement.
constexpr double kBudget = 0.02;

/// Compiled once for each instruction set that it is inlined into. `data` holds
/// the streams, of `count` doubles each.
template <typename Vector>
[[gnu::always_inline]] inline void run(Loop loop, double *data, int64_t count) {
  const int64_t length = count * sizeof(double) / sizeof(Vector);
  Vector *a = reinterpret_cast<Vector *>(data), *b = a + length,
         *c = b + length;
  Vector sums[kChains];
  std::copy_n(a, kChains, sums);

  if (loop == Loop::MultiplyAdd) {
    for (int step = 0; step < kSteps; ++step)
#pragma GCC unroll kChains
      for (Vector &sum : sums)
        sum = sum * 0.75 + 0.25;
  } else if (loop == Loop::Read) {
    for (int64_t i = 0; i < length; i += 2) {
      sums[0] += a[i] + b[i] + c[i];
      sums[1] += a[i + 1] + b[i + 1] + c[i + 1];
    }
  } else {
    for (int64_t i = 0; i < length; ++i)
      a[i] = b[i] + 0.75 * c[i];
  }
  // Keeps the work from being optimised away.
  std::copy_n(sums, kChains, a);
}

using Vector2 = double __attribute__((vector_size(16), may_alias));

void runBaseline(Loop loop, double *data, int64_t count) {
  run<Vector2>(loop, data, count);
}

#ifdef __x86_64__
using Vector4 = double __attribute__((vector_size(32), may_alias));
using Vector8 = double __attribute__((vector_size(64), may_alias));

[[gnu::target("avx")]] void runAvx(Loop loop, double *data, int64_t count) {
  run<Vector4>(loop, data, count);
}

[[gnu::target("avx,fma")]] void runFma(Loop loop, double *data, int64_t count) {
  run<Vector4>(loop, data, count);
}

[[gnu::target("avx512f")]] void runAvx512(Loop loop, double *data,
                                          int64_t count) {
  run<Vector8>(loop, data, count);
}
#endif

/// Past 1 GiB, no cache matters.
int64_t bounded(int64_t workingSet) {
  return std::clamp<int64_t>(workingSet, 16 << 10, 1 << 30);
}

} // namespace

Roofline measureRoofline(int width, bool hasFma, int64_t workingSet,
                         int threads) {
  auto *runLoop = runBaseline;
#ifdef __x86_64__
  if (width == 4)
    runLoop = hasFma ? runFma : runAvx;
  if (width == 8)
    runLoop = runAvx512;
#endif

  // Whole pairs of the widest vectors.
  constexpr int64_t kBytesPerEntry = kStreams * sizeof(double);
  const int64_t count =
      bounded(bounded(workingSet) / threads) / kBytesPerEntry / 16 * 16;
  // All threads run the same loop at the same time.
  std::barrier together(threads);
  auto measure = [&] {
    AlignedArray data(kStreams * count);
    auto time = [&](Loop loop) {
      together.arrive_and_wait();
      return timeBest([&] { runLoop(loop, data.data(), count); }, kBudget,
                      Clock::Thread);
    };
    const double arithmetic = time(Loop::MultiplyAdd), read = time(Loop::Read);
    return Roofline{2.0 * kChains * kSteps * width / arithmetic,
                    static_cast<double>(count * kBytesPerEntry) /
                        std::min(read, time(Loop::Triad))};
  };
  std::vector<std::future<Roofline>> others(threads - 1);
  for (std::future<Roofline> &other : others)
    other = std::async(std::launch::async, measure);
  Roofline sum = measure();
  for (std::future<Roofline> &other : others) {
    const Roofline its = other.get();
    sum.flopsPerSecond += its.flopsPerSecond;
    sum.bytesPerSecond += its.bytesPerSecond;
  }
  return sum;
}

Roofline measureGpuRoofline(const nek_module &module, const char *device,
                            int64_t workingSet) {
  Session session(module, device, {});
  // Each value is read once and written once.
  const int64_t count = bounded(workingSet) / (2 * module.value_bytes);
  const Session::Vector from = session.allocate(count),
                        to = session.allocate(count);
  return {0,
          static_cast<double>(2 * count * module.value_bytes) /
              timeBest([&] { session.copy(to, from); }, kBudget, Clock::Wall)};
}

} // namespace nekc::harness
