// Reading a module's descriptor.

#include "base/Descriptor.h"

#include "base/Error.h"

#include <algorithm>
#include <cstring>

namespace nek {

namespace {

/// `nameOf` gives null for an index that is not of this kind.
template <typename NameOf>
int64_t find(const char *kind, const char *name, int64_t count, NameOf nameOf) {
  if (!name)
    fail(NEK_ERROR_ARGUMENT, "the name of the ", kind, " is null");
  for (int64_t i = 0; i < count; ++i)
    if (const char *other = nameOf(i); other && std::strcmp(other, name) == 0)
      return i;

  std::string known;
  for (int64_t i = 0; i < count; ++i)
    if (const char *other = nameOf(i))
      known.append(known.empty() ? "`" : ", `").append(other).append("`");
  fail(NEK_ERROR_ARGUMENT, "the module has no ", kind, " `", name, "`; it has ",
       known.empty() ? "none" : known);
}

} // namespace

const nek_module &chooseVariant(const nek_module *module) {
  requirePointer(module, "module");
  if (module->abi_version != NEK_ABI_VERSION)
    fail(NEK_ERROR_UNSUPPORTED, "the module has ABI version ",
         module->abi_version, " and this libnek has ", NEK_ABI_VERSION,
         "; compile it again with the matching nekc");
  const nek_module *variant = nek_best_variant(module);
  // Whatever the device, the kernels that check elements run on the CPU.
  if (const char *feature = nek_missing_cpu_feature(variant))
    fail(NEK_ERROR_UNSUPPORTED, "the module uses `", feature,
         "`, which this processor lacks; compile it again with a `--cpu` that "
         "suits this machine");
  return *variant;
}

int64_t findBlock(const nek_module &module, const char *name) {
  return find("block", name, module.n_blocks,
              [&](int64_t i) { return module.blocks[i].name; });
}

int64_t findSpace(const nek_module &module, const char *name) {
  return find("space", name, module.n_spaces,
              [&](int64_t i) { return module.spaces[i]; });
}

int64_t findParam(const nek_module &module, const char *name) {
  return find("param", name, module.n_params,
              [&](int64_t i) { return module.params[i].name; });
}

int64_t findField(const nek_module &module, const char *name) {
  return find("field", name, module.n_functions, [&](int64_t i) {
    const nek_function &function = module.functions[i];
    return function.role == NEK_FIELD ? function.name : nullptr;
  });
}

int64_t findOperator(const nek_module &module, const char *name) {
  return find("operator", name, module.n_operators, [&](int64_t i) {
    const nek_operator &op = module.operators[i];
    return op.is_hidden ? nullptr : op.name;
  });
}

int64_t localValues(const nek_module &module, int64_t block,
                    std::span<const int64_t> functions) {
  int64_t sum = 0;
  for (int64_t index : functions) {
    const nek_function &function = module.functions[index];
    sum += function.n_components * localDofs(module, block, function.space);
  }
  return sum;
}

bool isSquare(const nek_module &module, const nek_operator &op) {
  auto kindOf = [&](int64_t index) {
    const nek_function &function = module.functions[index];
    return std::pair(function.space, function.n_components);
  };
  return (writesFunctions(op) || writesMatrices(op)) &&
         std::ranges::equal(outputsOf(op), columnsOf(op), {}, kindOf, kindOf);
}

int64_t matrixEntries(const nek_module &module, const nek_operator &op,
                      int64_t block) {
  return localValues(module, block, outputsOf(op)) *
         localValues(module, block, columnsOf(op));
}

std::vector<const nek_kernel *> operatorKernels(const nek_module &module,
                                                nek_kernels nek_part::*target) {
  std::vector<const nek_kernel *> all;
  for (const nek_operator &op : view(module.operators, module.n_operators))
    for (const nek_part &part : partsOf(op)) {
      const nek_kernels &kernels = part.*target;
      for (const nek_kernel *kernel : {&kernels.setup, &kernels.apply})
        if (kernel->name)
          all.push_back(kernel);
    }
  return all;
}

} // namespace nek
