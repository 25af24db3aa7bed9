// Times nekc's set-up kernel, for a module with one operator on an affine
// block.
#include "Library.h"
#include "Measure.h"

#include "nek_module.h"

#include <cstdlib>
#include <span>
#include <vector>

/// Enough work between two readings of the clock to hide their cost.
constexpr int64_t kElementsPerRun = 1 << 14;

/// Aligned for any kernel, and kept until the program ends.
static double *allocate(int64_t count) {
  double *values = new (std::align_val_t(NEK_ALIGNMENT)) double[count];
  std::fill_n(values, count, 0.7);
  return values;
}

static nek_array makeArgument(const nek_module &module, nek_slot slot,
                              int64_t elements) {
  const nek_block &block = module.blocks[0];
  if (slot.kind == NEK_SLOT_PARAM)
    return {allocate(module.params[slot.index].size)};
  if (slot.kind == NEK_SLOT_FIELD) {
    const nek_function &field = module.functions[slot.index];
    const int64_t stride = elements * block.elements[field.space].n_dofs;
    return {allocate(field.n_components * stride), stride};
  }
  if (slot.kind == NEK_SLOT_STORED) {
    const nek_kernels &kernels = module.operators[0].parts[0].cpu;
    return {allocate((elements + kernels.apply.width) * kernels.stored_values)};
  }
  const int64_t size = block.n_nodes * module.dim;
  double *coordinates = allocate(elements * size);
  for (int64_t e = 0; e < elements; ++e)
    std::copy_n(block.affine_vertices, size, coordinates + e * size);
  return {coordinates};
}

static double secondsPerElement(const nek_module &module, int64_t elements) {
  const nek_kernel &kernel = module.operators[0].parts[0].cpu.setup;
  if (!kernel.function)
    return 0;
  std::vector<nek_array> arguments;
  for (nek_slot slot : std::span(kernel.slots, kernel.n_slots))
    arguments.push_back(makeArgument(module, slot, elements));
  double *scratch = allocate(kernel.scratch_bytes / sizeof(double) + 1);

  const int64_t calls = kElementsPerRun / elements + 1;
  const double seconds = peer::bestSeconds([&] {
    for (int64_t call = 0; call < calls; ++call)
      kernel.function(arguments.data(), scratch, 0, elements);
  });
  return seconds / (calls * elements);
}

int main(int argc, char **argv) {
  const int64_t elements = argc == 4 ? std::atol(argv[3]) : 0;
  if (elements < 1) {
    std::fprintf(stderr, "usage: %s LIBRARY MODULE ELEMENTS\n", argv[0]);
    return 2;
  }
  const auto *module = peer::findSymbol<nek_module>(argv[1], argv[2]);
  std::printf("%.6e\n", secondsPerElement(*module, elements));
}
