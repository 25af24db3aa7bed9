// What libnek does around its kernels, seen from a module that records its
// calls. test/numerics checks the numbers, with compiled modules.

#include "SegmentModule.h"

#include <array>
#include <cstdlib>
#include <new>
#include <numeric>
#include <span>
#include <vector>

namespace {

int allocations = 0;
/// Which allocation fails.
int failingAllocation = -1;

} // namespace

void *operator new(size_t bytes) {
  if (allocations++ != failingAllocation)
    if (void *memory = std::malloc(bytes))
      return memory;
  throw std::bad_alloc();
}
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, size_t) noexcept { std::free(memory); }

namespace {

/// The last launch of the apply kernel, and how often set-up ran.
struct Record {
  int setups = 0;
  nek_array input = {};
  nek_array output = {};
  double firstOutput = 0;
  void *stored = nullptr;
  void *scratch = nullptr;
} record;

void setup(const nek_array *, void *, int64_t, int64_t) { ++record.setups; }

void apply(const nek_array *arguments, void *scratch, int64_t, int64_t) {
  record.input = arguments[0];
  record.output = arguments[1];
  record.firstOutput = *static_cast<double *>(arguments[1].data);
  record.stored = arguments[2].data;
  record.scratch = scratch;
}

bool isAligned(const void *pointer, uintptr_t bytes) {
  return pointer && reinterpret_cast<uintptr_t>(pointer) % bytes == 0;
}

class RuntimeTest : public SegmentModule {
protected:
  RuntimeTest() : SegmentModule(setup, apply) { record = Record(); }

  void setAll(int64_t count) {
    coordinates.resize(2 * count);
    std::iota(coordinates.begin(), coordinates.end(), 0);
    x.assign(count, 1);
    y.assign(count, 7);
    map.assign(count, 0);
    setBlock();
    setField("early");
    setField("late");
  }

  void setBlock() {
    ok(nek_set_block(context, "cells", std::ssize(x), coordinates.data(),
                     std::ssize(coordinates)));
  }
  void setField(const char *name) {
    ok(nek_set_field(context, name, x.data(), std::ssize(x)));
  }
  void setParam(const char *name, double value) {
    ok(nek_set_param(context, name, &value, 1));
  }
  void setMap(const char *space) {
    ok(nek_set_map(context, "cells", space, map.data(), std::ssize(map),
                   std::ssize(x)));
  }

  int run() { return nek_apply(context, "a", x.data(), y.data()); }

  /// How often set-up runs for the next application.
  int setups() {
    int before = record.setups;
    ok(run());
    return record.setups - before;
  }

  std::vector<double> coordinates, x, y;
  std::vector<int32_t> map;
};

TEST_F(RuntimeTest, SetUpRunsWhenOneOfItsArgumentsChanged) {
  ok(create());
  setAll(5);
  EXPECT_EQ(record.setups, 0);
  EXPECT_EQ(setups(), 1);
  setBlock();
  EXPECT_EQ(setups(), 1);
  setField("early");
  EXPECT_EQ(setups(), 1);
  setParam("early", 2);
  EXPECT_EQ(setups(), 1);
  setMap("K");
  EXPECT_EQ(setups(), 1);
}

TEST_F(RuntimeTest, SetUpDoesNotRunOtherwise) {
  ok(create());
  setAll(5);
  EXPECT_EQ(setups(), 1);
  EXPECT_EQ(setups(), 0);
  setField("late");
  setParam("late", 2);
  setParam("early", one);
  setMap("V");
  EXPECT_NE(nek_set_field(context, "early", x.data(), 1), NEK_SUCCESS);
  EXPECT_EQ(setups(), 0);
}

TEST_F(RuntimeTest, SetUpRunsOnlyWhenABoundFieldThatItReadsHasChanged) {
  ok(create());
  setAll(5);
  std::vector<double> early(5), late(5);
  ok(nek_bind_field(context, "early", early.data(), 5));
  ok(nek_bind_field(context, "late", late.data(), 5));
  EXPECT_EQ(setups(), 1);
  const int before = allocations;
  late[0] = 1;
  EXPECT_EQ(setups(), 0);
  early[4] = -0.0;
  EXPECT_EQ(setups(), 1);
  EXPECT_EQ(setups(), 0);
  // The change is not lost behind a setter that needs no set-up.
  early[1] = 1;
  setParam("late", 2);
  EXPECT_EQ(setups(), 1);
  EXPECT_EQ(allocations, before);
}

TEST_F(RuntimeTest, SetUpWithoutCoordinatesFollowsOnlyTheCount) {
  kernels.setup.slots += 2;
  kernels.setup.n_slots -= 2;
  ok(create());
  setAll(5);
  EXPECT_EQ(setups(), 1);
  setAll(5);
  EXPECT_EQ(setups(), 0);
  setAll(6);
  EXPECT_EQ(setups(), 1);
}

TEST_F(RuntimeTest, OnlyAMappedOutputIsZeroedFirst) {
  ok(create());
  setAll(5);
  ok(run());
  EXPECT_EQ(record.firstOutput, 7);
  EXPECT_FALSE(record.output.add);
  setMap("V");
  ok(run());
  EXPECT_EQ(record.firstOutput, 0);
  EXPECT_TRUE(record.output.add);
}

TEST_F(RuntimeTest, ApplyAllocatesNothing) {
  ok(create());
  setAll(5);
  ok(run());
  void *stored = record.stored;
  int before = allocations;
  ok(run());
  setParam("early", 2);
  ok(run());
  EXPECT_EQ(allocations, before);
  EXPECT_EQ(record.stored, stored);
}

TEST_F(RuntimeTest, ADiagonalRunsItsActionOnlyForRepeatedDofs) {
  std::array<nek_operator, 2> operators = {op, op};
  operators[0].result = NEK_RESULT_DIAGONAL;
  operators[0].action = 1;
  operators[1].name = "hidden";
  operators[1].is_hidden = 1;
  module.n_operators = 2;
  module.operators = operators.data();
  elements[kV].n_dofs = 2;
  ok(create());
  fails(nek_prepare(context, "hidden"), NEK_ERROR_ARGUMENT, "it has `a`");

  setAll(2);
  x.resize(4);
  y.resize(4);
  EXPECT_EQ(setups(), 1);
  // The diagonal's own set-up does not read this map.
  for (auto [last, ofAction] : {std::pair(0, 0), {1, 1}}) {
    map = {0, 1, 1, last};
    ok(nek_set_map(context, "cells", "V", map.data(), 4, 2));
    EXPECT_EQ(setups(), ofAction);
    EXPECT_EQ(setups(), 0);
  }
}

TEST_F(RuntimeTest, MemoryIsAligned) {
  ok(create());
  for (auto [count, bytes] : {std::pair(5, NEK_ALIGNMENT), {600000, 2 << 20}}) {
    setAll(count);
    setMap("V");
    ok(run());
    EXPECT_TRUE(isAligned(record.stored, bytes));
    EXPECT_TRUE(isAligned(record.input.map, bytes));
    EXPECT_TRUE(isAligned(record.scratch, NEK_ALIGNMENT));
  }
}

TEST_F(RuntimeTest, SizesPassThirtyTwoBits) {
  functions[kTrial].n_components = 3;
  ok(create());
  setAll(1);
  int64_t dofs = int64_t{1} << 31, in = 0, out = 0;
  ok(nek_set_map(context, "cells", "V", map.data(), 1, dofs));
  ok(nek_operator_size(context, "a", &in, &out));
  EXPECT_EQ(in, 3 * dofs);
  EXPECT_EQ(out, dofs);
}

TEST_F(RuntimeTest, StoredDataThatDoesNotFitIsAnError) {
  ok(create());
  // The first is more than the system gives, the second than 64 bits count.
  for (int shift : {52, 59}) {
    kernels.stored_values = int64_t{1} << shift;
    setAll(5);
    fails(run(), NEK_ERROR_MEMORY, "out of memory");
    EXPECT_EQ(y[0], 7);
  }
  kernels.stored_values = 1;
  EXPECT_EQ(setups(), 1);
}

TEST_F(RuntimeTest, AnyFailedAllocationIsAnError) {
  auto failEach = [&](auto call) {
    int status = NEK_ERROR_MEMORY, failures = -1;
    while (status == NEK_ERROR_MEMORY) {
      failingAllocation = allocations + ++failures;
      status = call();
    }
    failingAllocation = -1;
    ok(status);
    EXPECT_GT(failures, 0);
  };
  failEach([&] { return create(); });
  setAll(5);
  failEach([&] { return run(); });
  EXPECT_EQ(record.setups, 1);
}

TEST_F(RuntimeTest, ASpaceThatIsNotOnTheBlockTakesNoMap) {
  elements[kK].n_dofs = 0;
  ok(create());
  fails(nek_set_map(context, "cells", "K", nullptr, 0, 0), NEK_ERROR_ARGUMENT,
        "space `K` does not exist on block `cells`");
}

TEST_F(RuntimeTest, AnotherAbiIsRefused) {
  module.abi_version = 99;
  fails(create(), NEK_ERROR_UNSUPPORTED, "ABI version 99");
}

TEST_F(RuntimeTest, AnUnknownCpuFeatureIsMissing) {
  module.cpu_features = "sse4";
  fails(create(), NEK_ERROR_UNSUPPORTED, "`sse4`, which this processor lacks");
#ifdef __x86_64__
  module.cpu_features = "sse3,popcnt";
  EXPECT_STREQ(nek_missing_cpu_feature(&module), nullptr);
  module.cpu_features = "sse3,sse3x";
  EXPECT_STREQ(nek_missing_cpu_feature(&module), "sse3x");
#endif
}

} // namespace
