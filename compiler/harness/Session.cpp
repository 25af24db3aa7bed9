// A libnek context whose failures are exceptions.

#include "harness/Session.h"

#include <stdexcept>

namespace nekc::harness {

static void require(int status) {
  if (status != NEK_SUCCESS)
    throw std::runtime_error(nek_last_error());
}

static nek_context *create(const nek_module &module, const char *device) {
  nek_context *context = nullptr;
  require(nek_create(&module, device, &context));
  return context;
}

Mesh inFastOrder(const Mesh &mesh, int dim) {
  std::vector<int64_t> order(mesh.elements);
  require(nek_order_elements(dim, mesh.elements, mesh.coordinates.data(),
                             std::ssize(mesh.coordinates), order.data()));
  auto reorder = [&]<typename Value>(const std::vector<Value> &values) {
    std::vector<Value> result;
    for (int64_t element : order) {
      const int64_t size = std::ssize(values) / mesh.elements;
      std::copy_n(&values[element * size], size, std::back_inserter(result));
    }
    return result;
  };
  return {mesh.elements, reorder(mesh.coordinates), reorder(mesh.vertices)};
}

Session::Session(const nek_module &module, const char *device,
                 const Domain &domain, int threads)
    : module(module), context(create(module, device), nek_destroy) {
  if (threads > 1)
    require(nek_set_threads(context.get(), threads));
  for (int64_t index = 0; index < std::ssize(domain.meshes); ++index) {
    const nek_block &block = module.blocks[index];
    const Mesh &mesh = domain.meshes[index];
    require(nek_set_block(context.get(), block.name, mesh.elements,
                          mesh.coordinates.data(),
                          std::ssize(mesh.coordinates)));
    if (!mesh.vertices.empty())
      require(nek_set_vertices(context.get(), block.name, mesh.vertices.data(),
                               std::ssize(mesh.vertices)));
    for (const auto &[space, numbering] : domain.maps) {
      const std::vector<int32_t> &map = numbering.byBlock[index];
      if (block.elements[space].n_dofs > 0)
        require(nek_set_map(context.get(), block.name, module.spaces[space],
                            map.data(), std::ssize(map), numbering.size));
    }
  }
  const int64_t width = module.dim == 3 ? 4 : module.dim;
  for (const auto &[tag, faces] : domain.tags) {
    std::vector<int64_t> vertices;
    for (const FaceKey &face : faces)
      vertices.insert(vertices.end(), face.begin(), face.begin() + width);
    require(nek_set_tag(context.get(), tag.c_str(), std::ssize(faces),
                        vertices.data(), std::ssize(vertices)));
  }
}

void Session::buildMaps(const Domain &domain) {
  if (domain.isTurned)
    require(nek_orient(context.get()));
  for (int64_t space : domain.continuous)
    require(nek_build_map(context.get(), module.spaces[space]));
}

std::vector<int32_t> Session::map(int64_t block, int64_t space, int64_t count) {
  std::vector<int32_t> entries(count);
  std::vector<int8_t> signs(count);
  require(nek_get_map(context.get(), module.blocks[block].name,
                      module.spaces[space], entries.data(), signs.data(),
                      count));
  return entries;
}

void Session::setParam(int64_t param, std::span<const double> values) {
  require(nek_set_param(context.get(), module.params[param].name, values.data(),
                        std::ssize(values)));
}

void Session::setField(int64_t function, std::span<const double> values) {
  require(nek_set_field(context.get(), module.functions[function].name,
                        values.data(), std::ssize(values)));
}

int64_t Session::spaceSize(int64_t space) {
  int64_t dofs = 0;
  require(nek_space_size(context.get(), module.spaces[space], &dofs));
  return dofs;
}

Session::Sizes Session::sizes(const nek_operator &op) {
  Sizes sizes;
  require(
      nek_operator_size(context.get(), op.name, &sizes.input, &sizes.output));
  return sizes;
}

Session::Vector Session::allocate(int64_t size) {
  Vector vector{nullptr, size};
  require(nek_malloc(context.get(), size * module.value_bytes, &vector.data));
  return vector;
}

void Session::copy(Vector to, Vector from) {
  require(nek_copy(context.get(), to.data, from.data,
                   to.size * module.value_bytes));
}

void Session::write(Vector to, std::span<const double> values) {
  auto writeAs = [&]<typename Real>(std::vector<Real> rounded) {
    copy(to, {rounded.data(), to.size});
  };
  if (module.value_bytes == sizeof(float))
    writeAs(std::vector<float>(values.begin(), values.end()));
  else
    writeAs(std::vector<double>(values.begin(), values.end()));
}

std::vector<double> Session::read(Vector from) {
  auto readAs = [&]<typename Real>(std::vector<Real> values) {
    copy({values.data(), from.size}, from);
    return std::vector<double>(values.begin(), values.end());
  };
  return module.value_bytes == sizeof(float)
             ? readAs(std::vector<float>(from.size))
             : readAs(std::vector<double>(from.size));
}

void Session::apply(const nek_operator &op, Vector x, Vector y) {
  require(nek_apply(context.get(), op.name, x.data, y.data));
}

void Session::applyAdd(const nek_operator &op, Vector x, Vector y) {
  require(nek_apply_add(context.get(), op.name, x.data, y.data));
}

int64_t Session::nonzeroCount(const nek_operator &op) {
  int64_t rows = 0, columns = 0, count = 0;
  require(nek_csr_size(context.get(), op.name, &rows, &columns, &count));
  return count;
}

void Session::assemble(const nek_operator &op, Vector values) {
  require(nek_csr_values(context.get(), op.name, values.data, values.size));
}

} // namespace nekc::harness
