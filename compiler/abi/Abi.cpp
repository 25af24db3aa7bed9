// What an object offers its callers.

#include "abi/Abi.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace nekc {

const nir::KernelInfo *Abi::findKernel(Target target, nir::KernelRole role,
                                       size_t block,
                                       std::optional<size_t> subject) const {
  auto found = find_if(kernels(target), [&](const nir::KernelInfo &kernel) {
    return kernel.role == role && std::cmp_equal(kernel.block, block) &&
           (!subject || std::cmp_equal(kernel.subject, *subject));
  });
  return found == kernels(target).end() ? nullptr : &*found;
}

const nir::KernelInfo *Abi::findKernelOfPart(Target target,
                                             nir::KernelRole role, size_t op,
                                             size_t part) const {
  auto found = find_if(kernels(target), [&](const nir::KernelInfo &kernel) {
    return kernel.role == role && std::cmp_equal(kernel.subject, op) &&
           std::cmp_equal(kernel.part, part);
  });
  return found == kernels(target).end() ? nullptr : &*found;
}

std::vector<size_t> Abi::visibleOperators() const {
  std::vector<size_t> indices;
  for (auto [index, op] : enumerate(program.operators))
    if (!op.hidden)
      indices.push_back(index);
  return indices;
}

int Abi::localDofs(size_t block, size_t space) const {
  const std::optional<Element> &element = program.blocks[block].elements[space];
  return element ? dofCount(*element) : 0;
}

int64_t Abi::localSize(size_t block, ArrayRef<int> functions) const {
  int64_t size = 0;
  for (int index : functions) {
    const Function &function = program.functions[index];
    size += int64_t{function.components} * localDofs(block, function.space);
  }
  return size;
}

std::string Abi::slotName(const nir::Slot &slot) const {
  switch (slot.kind) {
  case nir::SlotKind::Input:
    return "in_" + program.functions[slot.index].name;
  case nir::SlotKind::Output:
    return "out_" + program.functions[slot.index].name;
  case nir::SlotKind::Field: {
    const Function &field = program.functions[slot.index];
    return field.isShare ? "share_" + program.spaces[field.space]
                         : "field_" + field.name;
  }
  case nir::SlotKind::Param:
    return "param_" + program.params[slot.index].name;
  case nir::SlotKind::Coordinates:
    return "coordinates";
  case nir::SlotKind::Stored:
    return "stored";
  case nir::SlotKind::Sides:
    return "sides_" + std::to_string(slot.index);
  case nir::SlotKind::Traces:
  case nir::SlotKind::OwnTraces:
    return "traces_" + std::to_string(slot.index);
  case nir::SlotKind::NeighbourTraces:
  case nir::SlotKind::FixedTraces:
    return "neighbours_" + std::to_string(slot.index);
  }
  llvm_unreachable("unknown kind of slot");
}

std::string makeIdentifier(StringRef text) {
  std::string identifier = text.empty() || isDigit(text.front()) ? "_" : "";
  for (char character : text)
    identifier += isAlnum(character) ? character : '_';
  return identifier;
}

Expected<std::string> choosePrefix(const std::optional<std::string> &requested,
                                   StringRef path) {
  std::string prefix =
      makeIdentifier(requested ? StringRef(*requested) : sys::path::stem(path));
  if (requested && prefix != *requested)
    return createStringError("the prefix `" + *requested +
                             "` is not a C identifier");
  if (prefix == "nek" || prefix == "nek_jit")
    return createStringError("the prefix `" + prefix +
                             "` belongs to the runtime, which declares `" +
                             prefix + "_module`; choose another with --prefix");
  if (prefix == "_")
    return createStringError("the prefix `_` would give `__real`, a keyword of "
                             "GCC and Clang; choose another with --prefix");
  return prefix;
}

} // namespace nekc
