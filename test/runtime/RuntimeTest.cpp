// What libnek does around its kernels, seen from a module that records its
// calls. test/numerics checks the numbers, with compiled modules.

#include "nek.h"

#include <gtest/gtest.h>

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

void jacobian(const nek_array *arguments, void *, int64_t begin, int64_t end) {
  auto *x = static_cast<const double *>(arguments[0].data);
  for (int64_t e = begin; e < end; ++e)
    static_cast<double *>(arguments[1].data)[e] = (x[2 * e + 1] - x[2 * e]) / 2;
}

void setup(const nek_array *, void *, int64_t, int64_t) { ++record.setups; }

void apply(const nek_array *arguments, void *scratch, int64_t, int64_t) {
  record.input = arguments[0];
  record.output = arguments[1];
  record.firstOutput = *static_cast<double *>(arguments[1].data);
  record.stored = arguments[2].data;
  record.scratch = scratch;
}

nek_kernel describe(nek_kernel_function function,
                    std::span<const nek_slot> slots, int64_t scratchBytes = 0) {
  return {"kernel", function, std::ssize(slots), slots.data(), 4, scratchBytes,
          0,        0};
}

bool isAligned(const void *pointer, uintptr_t bytes) {
  return pointer && reinterpret_cast<uintptr_t>(pointer) % bytes == 0;
}

/// Segments, with one DoF in each of the spaces V and K. Set-up reads the
/// coordinates and what is called `early`; apply reads what is called `late`.
class RuntimeTest : public testing::Test {
protected:
  enum : uint8_t { kV = 2, kK };
  enum : uint8_t { kTrial, kTest, kEarlyField, kLateField };

  RuntimeTest() { record = Record(); }
  ~RuntimeTest() override { nek_destroy(context); }

  static void ok(int status) {
    ASSERT_EQ(status, NEK_SUCCESS) << nek_last_error();
  }

  static void fails(int status, nek_status expected, const char *message) {
    EXPECT_EQ(status, expected);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, message, nek_last_error());
  }

  int create() { return nek_create(&module, "cpu", &context); }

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

  std::array<const char *, 4> spaces = {"element", "points", "V", "K"};
  std::array<nek_element, 4> elements = {
      {{1, {}, {}}, {0, {}, {}}, {1, {}, {}}, {1, {}, {}}}};
  std::array<nek_function, 4> functions = {{{"u", NEK_TRIAL, kV, 1},
                                            {"v", NEK_TEST, kV, 1},
                                            {"early", NEK_FIELD, kK, 1},
                                            {"late", NEK_FIELD, kK, 1}}};
  double one = 1;
  std::array<nek_param, 2> params = {{{"early", 1, &one}, {"late", 1, &one}}};
  std::array<nek_slot, 2> jacobianSlots = {
      {{NEK_SLOT_COORDINATES, 0}, {NEK_SLOT_OUTPUT, 0}}};
  std::array<nek_slot, 4> setupSlots = {{{NEK_SLOT_COORDINATES, 0},
                                         {NEK_SLOT_FIELD, kEarlyField},
                                         {NEK_SLOT_PARAM, 0},
                                         {NEK_SLOT_STORED, 0}}};
  std::array<nek_slot, 5> applySlots = {{{NEK_SLOT_INPUT, kTrial},
                                         {NEK_SLOT_OUTPUT, kTest},
                                         {NEK_SLOT_STORED, 0},
                                         {NEK_SLOT_FIELD, kLateField},
                                         {NEK_SLOT_PARAM, 1}}};
  nek_block block = {.name = "cells",
                     .shape = "seg",
                     .n_nodes = 2,
                     .affine_vertices = nullptr,
                     .interleave = 1,
                     .elements = elements.data(),
                     .jacobian = describe(jacobian, jacobianSlots),
                     .n_samples = 1,
                     .n_faces = 0,
                     .faces = nullptr,
                     .cell = {}};
  nek_part onBlock = {.block = 0,
                      .stage = NEK_STAGE_OUTPUT,
                      .selection = -1,
                      .cpu = {.setup = describe(setup, setupSlots),
                              .apply = describe(apply, applySlots, 24),
                              .stored_values = 3},
                      .gpu = {}};
  nek_kernels &kernels = onBlock.cpu;
  int64_t input = kTrial;
  int64_t output = kTest;
  nek_operator op = {.name = "a",
                     .n_inputs = 1,
                     .inputs = &input,
                     .n_outputs = 1,
                     .outputs = &output,
                     .result = NEK_RESULT_FUNCTIONS,
                     .n_parts = 1,
                     .parts = &onBlock,
                     .n_columns = 0,
                     .columns = nullptr,
                     .action = 0,
                     .is_hidden = 0,
                     .inverse_mass = 0};
  nek_module module = {.abi_version = NEK_ABI_VERSION,
                       .value_bytes = sizeof(double),
                       .cpu_features = "",
                       .gpu_image = nullptr,
                       .gpu_image_bytes = 0,
                       .gpu_architectures = nullptr,
                       .dim = 1,
                       .n_spaces = 4,
                       .spaces = spaces.data(),
                       .n_blocks = 1,
                       .blocks = &block,
                       .n_functions = 4,
                       .functions = functions.data(),
                       .n_params = 2,
                       .params = params.data(),
                       .n_operators = 1,
                       .operators = &op,
                       .n_face_sets = 0,
                       .face_sets = nullptr,
                       .n_exchanges = 0,
                       .exchanges = nullptr};

  nek_context *context = nullptr;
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
