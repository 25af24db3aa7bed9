// Reading a module's descriptor.

#ifndef NEK_RUNTIME_BASE_DESCRIPTOR_H
#define NEK_RUNTIME_BASE_DESCRIPTOR_H

#include "nek_module.h"

#include <span>
#include <vector>

namespace nek {

template <typename T>
std::span<T> view(T *data, int64_t count) {
  return {data, static_cast<size_t>(count)};
}

constexpr int64_t divideUp(int64_t value, int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr int64_t roundUp(int64_t value, int64_t multiple) {
  return divideUp(value, multiple) * multiple;
}

/// As many as 32-bit indices can name.
constexpr int64_t kMaxIndices = int64_t{1} << 31;

inline std::span<const int64_t> inputsOf(const nek_operator &op) {
  return view(op.inputs, op.n_inputs);
}

inline std::span<const int64_t> outputsOf(const nek_operator &op) {
  return view(op.outputs, op.n_outputs);
}

/// The functions of the columns of an operator's matrix, whether the operator
/// applies that matrix or gives entries of it.
inline std::span<const int64_t> columnsOf(const nek_operator &op) {
  return op.n_columns > 0 ? view(op.columns, op.n_columns) : inputsOf(op);
}

/// What an operator's kernels write. Those of a number write neither.
inline bool writesFunctions(const nek_operator &op) {
  return op.result == NEK_RESULT_FUNCTIONS || op.result == NEK_RESULT_DIAGONAL;
}

inline bool writesMatrices(const nek_operator &op) {
  return op.result == NEK_RESULT_MATRIX;
}

inline std::span<const nek_part> partsOf(const nek_operator &op) {
  return view(op.parts, op.n_parts);
}

inline std::span<const nek_slot> slotsOf(const nek_kernel &kernel) {
  return view(kernel.slots, kernel.n_slots);
}

/// Whether this is the part that writes the outputs on all of its block.
inline bool isMain(const nek_part &part) {
  return part.stage == NEK_STAGE_OUTPUT && part.selection < 0;
}

/// Of local DoF i of an element, in the layout interleaved(width).
constexpr int64_t placeInBlock(int64_t element, int64_t i, int64_t local,
                               int64_t width) {
  return (element / width * local + i) * width + element % width;
}

/// The local DoFs of a space on a block; 0 where it does not exist there.
inline int64_t localDofs(const nek_module &module, int64_t block,
                         int64_t space) {
  return module.blocks[block].elements[space].n_dofs;
}

/// An element's DoFs in all components of these functions.
int64_t localValues(const nek_module &module, int64_t block,
                    std::span<const int64_t> functions);

/// Whether rows and columns pair up, in space and components.
bool isSquare(const nek_module &module, const nek_operator &op);

/// The entries of an element's matrix on a block.
int64_t matrixEntries(const nek_module &module, const nek_operator &op,
                      int64_t block);

/// The best variant for this processor. Fails if none can run here.
const nek_module &chooseVariant(const nek_module *module);

/// Each gives an index, or fails and lists the names that exist.
int64_t findBlock(const nek_module &module, const char *name);
int64_t findSpace(const nek_module &module, const char *name);
int64_t findParam(const nek_module &module, const char *name);
int64_t findField(const nek_module &module, const char *name);
int64_t findOperator(const nek_module &module, const char *name);

/// The set-up and apply kernels that the module has for a target.
std::vector<const nek_kernel *> operatorKernels(const nek_module &module,
                                                nek_kernels nek_part::*target);

} // namespace nek

#endif // NEK_RUNTIME_BASE_DESCRIPTOR_H
