// libnek's threads, seen from kernels in C++, which ThreadSanitizer can follow.

#include "SegmentModule.h"
#include "device/Fork.h"

#include <unistd.h>

#include <cfenv>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <random>
#include <set>
#include <thread>
#include <vector>

namespace {

constexpr int64_t kLocal = 2;
constexpr int64_t kStored = 3;

/// By element: the thread that last ran each kernel on it.
std::vector<std::thread::id> setUpBy, appliedBy;

double &valueOf(const nek_array &array, int64_t index) {
  return static_cast<double *>(array.data)[index];
}

double signOf(const nek_array &array, int64_t entry) {
  return array.signs ? array.signs[entry] : 1;
}

/// Writes `term(element, i)` as nek_module.h says that a kernel does.
template <typename Term>
void scatter(const nek_array &y, int64_t local, int64_t begin, int64_t end,
             const Term &term) {
  for (int64_t e = begin; e < end; ++e)
    for (int64_t i = 0; i < local; ++i) {
      const int64_t entry = e * local + i;
      const double value = signOf(y, entry) * term(e, i);
      if (!y.map)
        valueOf(y, entry) = value;
      else if (y.map[entry] >= 0)
        valueOf(y, y.map[entry]) += value;
      else
        static_cast<double *>(y.overflow)[~y.map[entry]] = value;
    }
}

void setup(const nek_array *arguments, void *, int64_t begin, int64_t end) {
  for (int64_t e = begin; e < end; ++e) {
    valueOf(arguments[3], e * kStored) = std::sin(valueOf(arguments[0], 2 * e));
    setUpBy[e] = std::this_thread::get_id();
  }
}

void apply(const nek_array *arguments, void *scratch, int64_t begin,
           int64_t end) {
  const nek_array &x = arguments[0];
  scatter(arguments[1], kLocal, begin, end, [&](int64_t e, int64_t i) {
    appliedBy[e] = std::this_thread::get_id();
    const int64_t entry = e * kLocal + 1 - i;
    double &input = *static_cast<double *>(scratch);
    input = signOf(x, entry) * valueOf(x, x.map[entry]);
    return input * valueOf(arguments[2], e * kStored);
  });
}

/// The arguments are the output and the stored data.
template <int64_t kEntries>
void writeStored(const nek_array *arguments, void *, int64_t begin,
                 int64_t end) {
  scatter(arguments[0], kEntries, begin, end, [&](int64_t e, int64_t) {
    return valueOf(arguments[1], e * kStored);
  });
}

class ThreadsTest : public SegmentModule {
protected:
  static constexpr int64_t kMany = 50001;
  using Vector = std::vector<double>;

  ThreadsTest() : SegmentModule(setup, apply) { elements[kV].n_dofs = kLocal; }

  /// Leaves the operator without an input, and with this kernel.
  void become(nek_result result, nek_kernel_function function) {
    op.result = result;
    op.n_inputs = 0;
    op.n_columns = result == NEK_RESULT_MATRIX ? 1 : 0;
    op.columns = &input;
    kernels.apply = describe(function, std::span(applySlots).subspan(1, 2));
  }

  /// Element e has DoFs in [e, e + reach), wrapped around.
  void setAll(int threads, int64_t count, int64_t reach) {
    nek_destroy(context);
    ok(create());
    ok(nek_set_threads(context, threads));
    setUpBy.assign(count, {});
    appliedBy.assign(count, {});
    Vector coordinates(2 * count);
    std::iota(coordinates.begin(), coordinates.end(), 0);
    ok(nek_set_block(context, "cells", count, coordinates.data(), 2 * count));

    std::minstd_rand random(1);
    x.resize(count);
    map.resize(kLocal * count);
    for (double &value : x)
      value = std::cos(static_cast<double>(random()));
    for (int64_t i = 0; i < std::ssize(map); ++i)
      map[i] = static_cast<int32_t>(
          (i / kLocal + static_cast<int64_t>(random()) % reach) % count);
    ok(nek_set_map(context, "cells", "V", map.data(), std::ssize(map), count));
    for (const char *field : {"early", "late"})
      ok(nek_set_field(context, field, x.data(), count));
  }

  /// A(x), with A(x) added to it again.
  Vector run() {
    int64_t inputs = 0, outputs = 0;
    ok(nek_operator_size(context, "a", &inputs, &outputs));
    Vector y(outputs, NAN);
    ok(nek_apply(context, "a", x.data(), y.data()));
    ok(nek_apply_add(context, "a", x.data(), y.data()));
    return y;
  }

  /// For elements in a good order and in none.
  template <typename Result>
  void expectTheBitsOfOneThread(const Result &result) {
    for (int64_t reach : {int64_t{5}, kMany}) {
      setAll(1, kMany, reach);
      const Vector serial = result();
      for (int threads : {2, 5}) {
        setAll(threads, kMany, reach);
        EXPECT_TRUE(result() == serial) << threads << " threads, " << reach;
      }
    }
  }

  static size_t threadsUsed() {
    return std::set(appliedBy.begin(), appliedBy.end()).size();
  }

  Vector x;
  std::vector<int32_t> map;
};

TEST_F(ThreadsTest, AThreadAppliesWhatItHasSetUp) {
  setAll(3, kMany, 5);
  for (int threads : {3, 2, 1}) {
    ok(nek_set_threads(context, threads));
    run();
    EXPECT_EQ(threadsUsed(), threads);
    EXPECT_TRUE(setUpBy == appliedBy);
  }
}

TEST_F(ThreadsTest, ASmallJobStaysOnTheCaller) {
  setAll(4, 100, 5);
  run();
  EXPECT_EQ(threadsUsed(), 1);
  EXPECT_EQ(appliedBy[0], std::this_thread::get_id());
}

TEST_F(ThreadsTest, BitsOfAConstrainedOperator) {
  expectTheBitsOfOneThread([&] {
    ok(nek_constrain(context, "a", map.data(), kMany / 2));
    return run();
  });
}

TEST_F(ThreadsTest, BitsOfANumber) {
  become(NEK_RESULT_NUMBER, writeStored<1>);
  expectTheBitsOfOneThread([&] { return run(); });
}

TEST_F(ThreadsTest, BitsOfASparseMatrix) {
  become(NEK_RESULT_MATRIX, writeStored<kLocal * kLocal>);
  expectTheBitsOfOneThread([&] {
    int64_t rows = 0, columns = 0, nonzeros = 0;
    ok(nek_csr_size(context, "a", &rows, &columns, &nonzeros));
    Vector values(nonzeros, NAN);
    ok(nek_csr_values(context, "a", values.data(), nonzeros));
    return values;
  });
}

TEST_F(ThreadsTest, BitsUnderTheCallersRounding) {
  // OpenMP's threads then exist, with the usual rounding.
  setAll(5, 1, 1);
  expectTheBitsOfOneThread([&] {
    std::fesetround(FE_UPWARD);
    Vector y = run();
    std::fesetround(FE_TONEAREST);
    return y;
  });
}

TEST_F(ThreadsTest, BitsFromInsideAParallelRegion) {
  expectTheBitsOfOneThread([&] {
    Vector y;
    auto body = [&] { y = run(); };
    forkThreads(
        2, 1, [](void *job, int) { (*static_cast<decltype(body) *>(job))(); },
        &body);
    return y;
  });
}

TEST_F(ThreadsTest, AForkedChildGetsTheSameBitsOnOneThread) {
  setAll(2, kMany, 5);
  const Vector expected = run();
  auto runInChild = [&] {
    // A hang is a failure, and not the end of the tests.
    alarm(60);
    _exit(run() == expected && threadsUsed() == 1 ? 0 : 1);
  };
  GTEST_FLAG_SET(death_test_style, "fast");
  EXPECT_EXIT(runInChild(), testing::ExitedWithCode(0), "");
  EXPECT_TRUE(run() == expected);
}

TEST_F(ThreadsTest, GroupsOfOneColourRunTogether) {
  constexpr int64_t kGroups = 12, kSize = 8, kCount = kGroups * kSize;
  setAll(1, kCount, 20);
  std::array<int32_t, kGroups> colours = {};
  int32_t count = 0;
  ok(nek_colour(context, "a", "cells", kSize, colours.data(), kGroups, &count));
  EXPECT_LT(count, kGroups / 2);

  Vector ones(kCount * kStored, 1), y(kCount), expected(kCount);
  std::array<nek_array, 2> arguments = {};
  arguments[0].data = y.data();
  arguments[0].map = map.data();
  arguments[1].data = ones.data();
  for (int32_t colour = 0; colour < count; ++colour) {
    std::vector<std::jthread> threads;
    for (int64_t group = 0; group < kGroups; ++group)
      if (colours[group] == colour)
        threads.emplace_back(writeStored<kLocal>, arguments.data(), nullptr,
                             group * kSize, (group + 1) * kSize);
  }
  for (int32_t dof : map)
    ++expected[dof];
  EXPECT_EQ(y, expected);
}

TEST_F(ThreadsTest, ASparseMatrixHasThirtyTwoBitSizes) {
  become(NEK_RESULT_MATRIX, writeStored<1>);
  int64_t size = 0;
  auto measure = [&] {
    return nek_csr_size(context, "a", &size, &size, &size);
  };
  setAll(2, 1, 1);
  ok(nek_set_map(context, "cells", "V", map.data(), kLocal, int64_t{1} << 31));
  fails(measure(), NEK_ERROR_UNSUPPORTED, "more than 2147483647 rows");

  if (!std::getenv("NEKC_LONG_TESTS"))
    return;
  // One dense element, whose entries are just too many.
  elements[kV].n_dofs = 1;
  functions[kTrial].n_components = functions[kTest].n_components = 46341;
  ok(nek_set_map(context, "cells", "V", map.data(), 1, 1));
  fails(measure(), NEK_ERROR_UNSUPPORTED, "more than 2147483647 nonzeros");
}

} // namespace
