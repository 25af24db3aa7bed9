// A module written by hand, whose kernels a test supplies.

#ifndef NEK_TEST_RUNTIME_SEGMENT_MODULE_H
#define NEK_TEST_RUNTIME_SEGMENT_MODULE_H

#include "nek.h"

#include <gtest/gtest.h>

#include <array>
#include <span>

/// Segments, with one DoF in each of the spaces V and K. Set-up reads the
/// coordinates and what is called `early`; apply reads what is called `late`.
class SegmentModule : public testing::Test {
protected:
  enum : uint8_t { kV = 2, kK };
  enum : uint8_t { kTrial, kTest, kEarlyField, kLateField };

  SegmentModule(nek_kernel_function setup, nek_kernel_function apply) {
    kernels.setup.function = setup;
    kernels.apply.function = apply;
  }
  ~SegmentModule() override { nek_destroy(context); }

  static void ok(int status) {
    ASSERT_EQ(status, NEK_SUCCESS) << nek_last_error();
  }

  static void fails(int status, nek_status expected, const char *message) {
    EXPECT_EQ(status, expected);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, message, nek_last_error());
  }

  int create() { return nek_create(&module, "cpu", &context); }

  static void jacobian(const nek_array *arguments, void *, int64_t begin,
                       int64_t end) {
    auto *x = static_cast<const double *>(arguments[0].data);
    for (int64_t e = begin; e < end; ++e)
      static_cast<double *>(arguments[1].data)[e] =
          (x[2 * e + 1] - x[2 * e]) / 2;
  }

  static nek_kernel describe(nek_kernel_function function,
                             std::span<const nek_slot> slots,
                             int64_t scratchBytes = 0) {
    return {
        "kernel", function, std::ssize(slots), slots.data(), 4, scratchBytes,
        0,        0};
  }

  std::array<const char *, 4> spaces = {"element", "points", "V", "K"};
  std::array<nek_element, 4> elements = {
      {{1, {}, {}}, {0, {}, {}}, {1, {}, {}}, {1, {}, {}}}};
  std::array<nek_function, 4> functions = {{{"u", NEK_TRIAL, kV, 1},
                                            {"v", NEK_TEST, kV, 1},
                                            {"early", NEK_FIELD, kK, 1},
                                            {"late", NEK_FIELD, kK, 1}}};
  double one = 1;
  std::array<nek_param, 2> params = {
      {{"early", 1, &one, 0, nullptr}, {"late", 1, &one, 0, nullptr}}};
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
                     .cell = {},
                     .samples = {}};
  nek_part onBlock = {.block = 0,
                      .stage = NEK_STAGE_OUTPUT,
                      .selection = -1,
                      .cpu = {.setup = describe(nullptr, setupSlots),
                              .apply = describe(nullptr, applySlots, 24),
                              .stored_values = 3},
                      .gpu = {},
                      .division = NEK_DIVIDES_INSIDE};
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
                     .action = -1,
                     .is_hidden = 0,
                     .inverse_mass = 0,
                     .is_linear = 1,
                     .rotations = NEK_ALL_ROTATIONS};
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
                       .exchanges = nullptr,
                       .cpu = "",
                       .next_variant = nullptr,
                       .cuda_version = 0};

  nek_context *context = nullptr;
};

#endif // NEK_TEST_RUNTIME_SEGMENT_MODULE_H
