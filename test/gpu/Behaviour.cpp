// What the simulator takes from CUDA's documentation, and a device can confirm.

#include "Cuda.h"
#include "GpuRun.h"

#include <chrono>
#include <cmath>
#include <cstdio>
#include <future>
#include <limits>

namespace nekc::pack {
namespace {

void require(bool condition, const std::string &what) {
  if (!condition)
    throw std::runtime_error(what);
}

void check(int status) { require(status == NEK_SUCCESS, nek_last_error()); }

/// A context on a box of unit cubes, with k = 1.
template <typename Real>
class Box {
public:
  using Values = std::vector<Real>;

  Box(const nek_module &module, int64_t side) {
    check(nek_create(&module, kDevice, &context));
    std::vector<double> coordinates;
    std::vector<int64_t> vertices;
    const int64_t count = side * side * side;
    for (int64_t corner = 0; corner < 8 * count; ++corner) {
      int64_t number = 0;
      for (int64_t axis = 0, rest = corner / 8; axis < 3;
           ++axis, rest /= side) {
        const int64_t step = rest % side + (corner >> axis & 1);
        coordinates.push_back(static_cast<double>(step));
        number = number * (side + 1) + step;
      }
      vertices.push_back(number);
    }
    check(
        nek_set_block(context, "cells", count, coordinates.data(), 24 * count));
    check(nek_set_vertices(context, "cells", vertices.data(), 8 * count));
    check(nek_build_map(context, "V"));
    check(nek_space_size(context, "V", &dofs));
    setField(Values(dofs, 1));
  }
  Box(const Box &) = delete;
  Box &operator=(const Box &) = delete;
  ~Box() { nek_destroy(context); }

  void setField(const Values &k) {
    const std::vector<double> values(k.begin(), k.end());
    check(nek_set_field(context, "k", values.data(), dofs));
  }

  void write(void *to, const Values &values) {
    check(nek_copy(context, to, values.data(), values.size() * sizeof(Real)));
  }
  void *upload(const Values &values) {
    void *memory = nullptr;
    check(nek_malloc(context, values.size() * sizeof(Real), &memory));
    write(memory, values);
    return memory;
  }
  Values read(const void *from, size_t count) {
    Values values(count);
    check(nek_copy(context, values.data(), from, count * sizeof(Real)));
    return values;
  }

  /// Of a square operator.
  Values apply(const char *name, const Values &input) {
    void *x = upload(input), *y = upload(input);
    check(nek_apply(context, name, x, y));
    Values output = read(y, input.size());
    check(nek_free(context, x));
    check(nek_free(context, y));
    return output;
  }

  nek_context *context = nullptr;
  int64_t dofs = 0;
};

template <typename Real>
class Behaviour {
public:
  Behaviour(const nek_module &module, int64_t side)
      : module(module), side(side) {}

  void run() {
    for (const char *name : {"stiffness", "mass"})
      checkBoundField(name);
    checkSubnormalSums();
    checkPointwise();
    checkBesideCapture();
    checkDestroyWaits();
    checkPointerGuard();
  }

private:
  using Values = std::vector<Real>;
  using Limits = std::numeric_limits<Real>;
  static constexpr int64_t kSmallSide = 2;

  Values draw(int64_t count) {
    Values values(count);
    for (Real &value : values)
      value = static_cast<Real>(2 + random.uniform());
    return values;
  }

  /// The best time of one call, when many are enqueued.
  double microseconds(const Stream &stream,
                      const std::function<void()> &call) const {
    const int repeats = side > kSmallSide ? 20 : 1;
    double best = INFINITY;
    for (int trial = 0; trial < std::min(repeats, 5); ++trial) {
      stream.wait();
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < repeats; ++i)
        call();
      stream.wait();
      const std::chrono::duration<double, std::micro> all =
          std::chrono::steady_clock::now() - start;
      best = std::min(best, all.count() / repeats);
    }
    return best;
  }

  void checkBoundField(const char *name);
  void checkSubnormalSums();
  void checkPointwise();
  void checkBesideCapture();
  void checkDestroyWaits();
  void checkPointerGuard();

  const nek_module &module;
  int64_t side;
  harness::Random random;
};

} // namespace

template <typename Real>
void Behaviour<Real>::checkBoundField(const char *name) {
  const Stream stream;
  Box<Real> box(module, side), copying(module, side);
  const Values input = draw(box.dofs);
  Values values = draw(box.dofs);
  void *x = box.upload(input), *y = box.upload(input), *k = box.upload(values);
  check(nek_set_stream(box.context, stream.handle));
  const std::function<void()> enqueue = [&] {
    check(nek_apply(box.context, name, x, y));
  };
  check(nek_prepare(box.context, name));
  const double copied = microseconds(stream, enqueue);

  check(nek_bind_field(box.context, "k", k, box.dofs));
  check(nek_prepare(box.context, name));
  const std::function<void()> replay = stream.capture(enqueue);
  const std::function<void()> changes[] = {
      [&] { values = draw(box.dofs); },
      [&] { std::swap(values[1], values[box.dofs / 2]); },
      [&] { values.back() = -values.back(); }};
  for (const auto *launch : {&enqueue, &replay})
    for (const auto &change : changes) {
      change();
      box.write(k, values);
      (*launch)();
      copying.setField(values);
      require(box.read(y, box.dofs) == copying.apply(name, input),
              std::string(name) + " misses a change of its bound field " +
                  (launch == &replay ? "in a graph" : "on a stream"));
    }

  auto cost = [&](const std::function<void()> &call) {
    return 100 * (microseconds(stream, call) / copied - 1);
  };
  std::printf("        %s on %lld DoFs takes %.0f us; a bound field adds "
              "%.1f%% on a stream, and %.1f%% in a graph\n",
              name, static_cast<long long>(box.dofs), copied, cost(enqueue),
              cost(replay));
}

template <typename Real>
void Behaviour<Real>::checkSubnormalSums() {
  Box<Real> box(module, kSmallSide);
  const Values usual = box.apply("mass", Values(box.dofs, 1));
  for (int isDeterministic : {1, 0}) {
    check(nek_set_deterministic(box.context, isDeterministic));
    const Values tiny = box.apply("mass", Values(box.dofs, Limits::min()));
    for (int64_t i = 0; i < box.dofs; ++i)
      require(std::abs(tiny[i] / Limits::min() - usual[i]) < usual[i] / 10,
              "the scatter loses subnormal numbers");
  }
}

template <typename Real>
void Behaviour<Real>::checkPointwise() {
  Box<Real> box(module, std::min<int64_t>(side, 8));
  int64_t count = 0;
  check(nek_space_size(box.context, "points", &count));
  // From the subnormal numbers that have a reciprocal to the largest ones.
  Values x = draw(count);
  constexpr int kLeast = Limits::min_exponent - 2;
  constexpr int kMost = Limits::max_exponent - 2;
  for (int64_t i = 0; i < count; ++i)
    x[i] =
        std::ldexp(x[i] / 2 + 1, kLeast + (kMost - kLeast) * i / (count - 1));
  const Values roots = box.apply("root", x);
  const Values reciprocals = box.apply("reciprocal", x);
  for (int64_t i = 0; i < count; ++i) {
    require(roots[i] == std::sqrt(x[i]), "sqrt is not correctly rounded");
    require(std::abs(reciprocals[i] * x[i] - 1) <= 4 * Limits::epsilon(),
            "a reciprocal is wrong");
  }
}

template <typename Real>
void Behaviour<Real>::checkBesideCapture() {
  auto wholeLife = [&] {
    Box<Real> box(module, kSmallSide);
    return box.apply("mass", Values(box.dofs, 1));
  };
  const Values expected = wholeLife();

  const Stream stream;
  Box<Real> box(module, kSmallSide);
  void *x = box.upload(Values(box.dofs, 1)), *y = box.upload(Values(box.dofs));
  check(nek_set_stream(box.context, stream.handle));
  check(nek_prepare(box.context, "mass"));
  const std::function<void()> replay = stream.capture([&] {
    check(nek_apply(box.context, "mass", x, y));
    require(std::async(std::launch::async, wholeLife).get() == expected,
            "a context is wrong during another thread's capture");
  });
  replay();
  require(box.read(y, box.dofs) == expected,
          "another thread's context has spoilt a graph");
}

template <typename Real>
void Behaviour<Real>::checkDestroyWaits() {
  const Stream stream;
  {
    Box<Real> box(module, side);
    void *x = box.upload(Values(box.dofs)), *y = box.upload(Values(box.dofs));
    check(nek_set_stream(box.context, stream.handle));
    for (int64_t i = 0; i < side * side / 4; ++i)
      check(nek_apply(box.context, "stiffness", x, y));
  }
  require(stream.isIdle(), "nek_destroy does not wait for the device");
}

/// Binding launches nothing, so memory that passes wrongly does no harm.
template <typename Real>
void Behaviour<Real>::checkPointerGuard() {
  Box<Real> box(module, kSmallSide);
  Values host(box.dofs);
  const size_t bytes = box.dofs * sizeof(Real);
  auto passes = [&](const void *memory) {
    return nek_bind_field(box.context, "k", memory, box.dofs) == NEK_SUCCESS;
  };
  int isPageable = 0, devices = 0;
  callCuda("cuDeviceGetAttribute", &isPageable, /*PAGEABLE_MEMORY_ACCESS*/ 88,
           0);
  require(passes(host.data()) == (isPageable != 0),
          "the guard misjudges the host's memory");

  if (void *pinned = nullptr, *managed = nullptr;
      findInDriver("cuMemAllocManaged")) {
    callCuda("cuMemAllocHost_v2", &pinned, bytes);
    callCuda("cuMemAllocManaged", &managed, bytes, /*ATTACH_GLOBAL*/ 1U);
    require(passes(pinned) && passes(managed),
            "the guard refuses pinned or managed memory");
    callCuda("cuMemFreeHost", pinned);
    callCuda("cuMemFree_v2", managed);
  }

  callCuda("cuDeviceGetCount", &devices);
  if (nek_context *other = nullptr;
      devices > 1 && nek_create(&module, "cuda:1", &other) == NEK_SUCCESS) {
    void *foreign = nullptr;
    check(nek_malloc(other, static_cast<int64_t>(bytes), &foreign));
    const bool isPassed = passes(foreign);
    nek_destroy(other);
    require(!isPassed, "the guard passes another GPU's memory");
  } else {
    std::printf("        there is no second GPU to try the pointer guard on\n");
  }
}

void checkBehaviour(const nek_module &module, int64_t side) {
  usePrimaryContext();
  if (module.value_bytes == sizeof(float))
    Behaviour<float>(module, side).run();
  else
    Behaviour<double>(module, side).run();
}

} // namespace nekc::pack
