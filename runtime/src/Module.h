// Reading a module's descriptor.

#ifndef NEK_RUNTIME_MODULE_H
#define NEK_RUNTIME_MODULE_H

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

/// The local DoFs of a space on a block; 0 where it does not exist there.
inline int64_t localDofs(const nek_module &module, int64_t block,
                         int64_t space) {
  return module.blocks[block].elements[space].n_dofs;
}

/// The entries of an element's matrix on a block.
int64_t matrixEntries(const nek_module &module, const nek_operator &op,
                      int64_t block);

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

#endif // NEK_RUNTIME_MODULE_H
