// A libnek context on a Gmsh mesh, with vectors in the host's memory.

#include "Context.h"

#include "Mesh.h"
#include "Report.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

using namespace example;

void example::check(int status) {
  if (status != NEK_SUCCESS)
    throw std::runtime_error(nek_last_error());
}

static nek_context *create(const nek_module &module, const Options &options) {
  nek_context *context = nullptr;
  check(nek_create(&module, options.device.c_str(), &context));
  return context;
}

/// Gives libnek the elements, in an order that keeps neighbours close.
static void setBlock(nek_context *context, const char *name, const Mesh &mesh,
                     const Elements &block, int dim) {
  std::vector<int64_t> order(block.size()), vertices;
  std::vector<double> coordinates;
  auto gather = [&] {
    coordinates.clear();
    vertices.clear();
    for (int64_t element : order)
      for (int i = 0; i < block.nNodes; ++i) {
        const size_t node = block.nodes[element * block.nNodes + i];
        const double *x = mesh.positions[node].data();
        coordinates.insert(coordinates.end(), x, x + dim);
        if (i < block.nVertices)
          vertices.push_back(mesh.vertexNumbers[node]);
      }
  };
  std::iota(order.begin(), order.end(), 0);
  gather();
  check(nek_order_elements(dim, block.size(), coordinates.data(),
                           coordinates.size(), order.data()));
  gather();
  check(nek_set_block(context, name, block.size(), coordinates.data(),
                      coordinates.size()));
  check(nek_set_vertices(context, name, vertices.data(), vertices.size()));
}

static bool usesTag(const nek_module &module, const std::string &name) {
  return std::any_of(module.face_sets, module.face_sets + module.n_face_sets,
                     [&](const nek_face_set &set) { return set.tag == name; });
}

static int setTag(nek_context *context, const char *name, const Mesh &mesh,
                  const std::vector<Elements> &parts, int dim) {
  const int width = 1 << (dim - 1);
  std::vector<int64_t> vertices;
  for (const Elements &faces : parts)
    for (size_t face = 0; face < faces.size(); ++face) {
      for (int i = 0; i < faces.nNodes; ++i)
        vertices.push_back(
            mesh.vertexNumbers[faces.nodes[face * faces.nNodes + i]]);
      vertices.insert(vertices.end(), width - faces.nNodes, -1);
    }
  return nek_set_tag(context, name, vertices.size() / width, vertices.data(),
                     vertices.size());
}

Context::Context(const nek_module &module, const Options &options)
    : module(module), context(create(module, options), nek_destroy),
      isOnHost(options.device == "cpu") {
  check(nek_set_threads(get(), options.threads));
  for (const auto &[name, value] : options.params)
    setParam(name.c_str(), {value});

  const Mesh mesh = readMesh(module, options);
  for (int64_t i = 0; i < module.n_blocks; ++i) {
    setBlock(get(), module.blocks[i].name, mesh, mesh.blocks[i], module.dim);
    blockSizes.push_back(mesh.blocks[i].size());
    reportCount(module.blocks[i].name, blockSizes.back());
  }
  for (const auto &[name, parts] : mesh.tags) {
    // A group that is not made of the cells' faces stays unset, if none needs
    // it.
    const int status = setTag(get(), name.c_str(), mesh, parts, module.dim);
    if (status != NEK_ERROR_ARGUMENT || usesTag(module, name))
      check(status);
  }
}

void Context::makeContinuous(const char *space) {
  // Only `modified` needs this to succeed, and nek_build_map then says so.
  if (!std::exchange(isOriented, true))
    nek_orient(get());
  check(nek_build_map(get(), space));
}

std::vector<int32_t> Context::getBoundaryDofs(const char *space) const {
  int64_t count = 0;
  check(nek_boundary_dofs(get(), space, nullptr, nullptr, 0, &count));
  std::vector<int32_t> dofs(count);
  check(nek_boundary_dofs(get(), space, nullptr, dofs.data(), count, &count));
  return dofs;
}

void Context::setParam(const char *name, const Vector &values) {
  check(nek_set_param(get(), name, std::begin(values), values.size()));
}

void Context::setField(const char *name, const Vector &values) {
  check(nek_set_field(get(), name, std::begin(values), values.size()));
}

void *Context::Staging::reserve(nek_context *context, size_t bytes) {
  if (bytes > capacity) {
    void *larger = nullptr;
    check(nek_malloc(context, bytes, &larger));
    capacity = bytes;
    check(nek_free(context, std::exchange(memory, larger)));
  }
  return memory;
}

size_t Context::getOutputSize(const char *name, size_t inputSize,
                              size_t valueBytes) const {
  int64_t nIn = 0, nOut = 0;
  check(nek_operator_size(get(), name, &nIn, &nOut));
  if (nIn != int64_t(inputSize) || module.value_bytes != int64_t(valueBytes))
    throw std::runtime_error(std::string("operator '") + name + "' takes " +
                             std::to_string(nIn) + " values of " +
                             std::to_string(module.value_bytes) + " bytes");
  return nOut;
}

void Context::applyToBytes(const char *name, const void *x, size_t xBytes,
                           void *y, size_t yBytes) {
  if (isOnHost)
    return check(nek_apply(get(), name, x, y));
  check(nek_copy(get(), input.reserve(get(), xBytes), x, xBytes));
  check(nek_apply(get(), name, input.memory, output.reserve(get(), yBytes)));
  check(nek_copy(get(), y, output.memory, yBytes));
}

void Context::assemble(const char *name, Vector &values) {
  const size_t bytes = values.size() * sizeof(double);
  void *target = isOnHost ? std::begin(values) : output.reserve(get(), bytes);
  check(nek_csr_values(get(), name, target, values.size()));
  if (!isOnHost)
    check(nek_copy(get(), std::begin(values), target, bytes));
}
