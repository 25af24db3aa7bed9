// Loads a pack's modules, and finds what suits them.

#include "GpuRun.h"

#include <stdexcept>

#include <dlfcn.h>

namespace nekc::pack {

std::ifstream openFile(const std::string &path) {
  std::ifstream file(path);
  if (!file)
    throw std::runtime_error("cannot read " + path);
  return file;
}

const nek_module &loadModule(const std::string &path) {
  void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void *symbol = library ? dlsym(library, "form_module") : nullptr;
  if (!symbol)
    throw std::runtime_error(dlerror());
  const auto &module = *static_cast<const nek_module *>(symbol);
  // Never destroyed, since the driver may shut down first.
  [[maybe_unused]] static const auto *idle =
      new harness::Session(module, kDevice, {});
  return module;
}

const nek_operator &findOperator(const nek_module &module,
                                 const std::string &name) {
  for (const nek_operator &op : std::span(module.operators, module.n_operators))
    if (op.name == name)
      return op;
  throw std::runtime_error("the module has no operator " + name);
}

Element lagrangeElement(const nek_module &module, int64_t nodes) {
  Element element;
  if (std::optional<Shape> shape = parseShape(module.blocks->shape))
    element.shape = *shape;
  while (dofCount(element) < nodes)
    for (int d = 0; d < module.dim; ++d)
      ++element.degrees[d];
  return element;
}

harness::Mesh looseMesh(const nek_module &module, int64_t elements) {
  harness::Random random;
  const nek_block &block = *module.blocks;
  return harness::looseElements(lagrangeElement(module, block.n_nodes),
                                block.affine_vertices != nullptr, elements,
                                random);
}

} // namespace nekc::pack
