// The Fortran module's calls that differ from C's. They check the shapes and
// the precision of arrays, and number from 1.

#include "api/Api.h"
#include "Checks.h"

using namespace nek;
using namespace nek::fortran;

namespace {

constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();

/// As in Module.f90.in.
struct Sizes {
  int64_t dim, elements, nodes, dofs;
};

/// Runs a body that checks its arguments and then makes a call of the C API.
template <typename Body>
int forward(const char *call, const nek_context *context, Body body) {
  int status = NEK_SUCCESS;
  int refusal = guard(call, context, [&] { status = body(); });
  return refusal == NEK_SUCCESS ? status : refusal;
}

template <typename T>
std::vector<T> countFromZero(const char *argument, std::span<const T> numbers,
                             int64_t lowest, int64_t highest) {
  requireNumbers(numbers, lowest, highest, "`", argument, "`");
  std::vector<T> shifted(numbers.size());
  std::ranges::transform(numbers, shifted.begin(),
                         [](T number) { return number - 1; });
  return shifted;
}

/// The size of an array with a column for each element. The size alone would
/// let a transposed array pass.
int64_t sizeByElement(const nek_context &context, const char *block,
                      const char *argument, const int64_t *extents) {
  int64_t elements =
      context.state.mesh.elementCount(findBlock(context.module, block));
  if (extents[1] != elements)
    fail(NEK_ERROR_ARGUMENT, "`", argument, "` has ", extents[1],
         " columns but must have one for each of the ", elements,
         " elements of block `", block, "`");
  return extents[0] * extents[1];
}

/// Fortran gives an assumed-size array a negative size.
void requireSize(const char *argument, int64_t count) {
  if (count < 0)
    fail(NEK_ERROR_ARGUMENT, "`", argument,
         "` has no known size; pass a section, such as a(:n)");
}

void requireVector(const char *argument, int64_t count, int64_t expected,
                   const char *name) {
  requireSize(argument, count);
  if (count != expected)
    fail(NEK_ERROR_ARGUMENT, "`", argument, "` has ", count,
         " values but must have ", expected, " for operator `", name, "`");
}

void requireVectors(nek_context &context, const char *name, int64_t xCount,
                    int64_t yCount, int64_t valueBytes) {
  const PreparedOperator &op = context.operatorNamed(name);
  requirePrecision(valueBytes, context.module.value_bytes, "`x` and `y`");
  requireVector("x", xCount, op.inputSize(), name);
  requireVector("y", yCount, op.outputSize(), name);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): these are C's names.
extern "C" {

/// Adds to the message of a NEK_ERROR_GEOMETRY, which names elements.
void nek_fortran_note_numbering() {
  std::string message = nek_last_error();
  report(message.c_str(), NEK_ERROR_GEOMETRY, "elements count from 0 here");
}

/// Without a block, `dofs` is the space's size. A failure leaves zeros.
int nek_fortran_sizes(const char *call, const nek_context *context,
                      const char *block, const char *space, Sizes *out) {
  *out = {};
  return guard(call, context, [&] {
    const nek_module &module = context->module;
    if (!block) {
      *out = {module.dim, 0, 0,
              context->state.spaceSize(findSpace(module, space))};
      return;
    }
    int64_t index = findBlock(module, block);
    *out = {module.dim, context->state.mesh.elementCount(index),
            module.blocks[index].n_nodes,
            space ? localDofs(module, index, findSpace(module, space)) : 0};
  });
}

int nek_fortran_set_block(nek_context *context, const char *block,
                          const double *coordinates, const int64_t *extents) {
  return forward("nek_set_block", context, [&] {
    const nek_module &module = context->module;
    int64_t nodes = module.blocks[findBlock(module, block)].n_nodes;
    if (extents[0] != module.dim || extents[1] != nodes)
      fail(NEK_ERROR_ARGUMENT, "`coordinates` has the shape (", extents[0],
           ", ", extents[1], ", ", extents[2], ") but must have (", module.dim,
           ", ", nodes, ", elements) on block `", block, "`");
    return nek_set_block(context, block, extents[2], coordinates,
                         module.dim * nodes * extents[2]);
  });
}

int nek_fortran_set_map(nek_context *context, const char *block,
                        const char *space, const int32_t *map,
                        const int64_t *extents, int64_t dofs) {
  return forward("nek_set_map", context, [&] {
    int64_t count = sizeByElement(*context, block, "map", extents);
    std::vector numbers = countFromZero("map", view(map, count), 1, dofs);
    return nek_set_map(context, block, space, numbers.data(), count, dofs);
  });
}

int nek_fortran_set_signs(nek_context *context, const char *block,
                          const char *space, const int8_t *signs,
                          const int64_t *extents) {
  return forward("nek_set_signs", context, [&] {
    return nek_set_signs(context, block, space, signs,
                         sizeByElement(*context, block, "signs", extents));
  });
}

int nek_fortran_set_vertices(nek_context *context, const char *block,
                             const int64_t *vertices, const int64_t *extents) {
  return forward("nek_set_vertices", context, [&] {
    int64_t count = sizeByElement(*context, block, "vertices", extents);
    std::vector numbers =
        countFromZero("vertices", view(vertices, count), 1, kNoLimit);
    return nek_set_vertices(context, block, numbers.data(), count);
  });
}

int nek_fortran_set_tag(nek_context *context, const char *tag,
                        const int64_t *vertices, const int64_t *extents) {
  return forward("nek_set_tag", context, [&] {
    int64_t count = extents[0] * extents[1];
    std::vector numbers =
        countFromZero("vertices", view(vertices, count), 0, kNoLimit);
    return nek_set_tag(context, tag, extents[1], numbers.data(), count);
  });
}

int nek_fortran_constrain(nek_context *context, const char *name,
                          const int32_t *entries, int64_t count) {
  return forward("nek_constrain", context, [&] {
    int64_t last = count > 0 ? context->operatorNamed(name).outputSize() : 0;
    std::vector numbers =
        countFromZero("entries", view(entries, count), 1, last);
    return nek_constrain(context, name, numbers.data(), count);
  });
}

int nek_fortran_bind_field(nek_context *context, const char *name,
                           const void *values, int64_t count,
                           int64_t valueBytes) {
  return forward("nek_bind_field", context, [&] {
    requirePrecision(valueBytes, context->module.value_bytes, "`values`");
    return nek_bind_field(context, name, values, count);
  });
}

int nek_fortran_apply(nek_context *context, const char *name, const void *x,
                      int64_t xCount, void *y, int64_t yCount,
                      int64_t valueBytes, int add) {
  return forward(add ? "nek_apply_add" : "nek_apply", context, [&] {
    requireVectors(*context, name, xCount, yCount, valueBytes);
    return (add ? nek_apply_add : nek_apply)(context, name, x, y);
  });
}

int nek_fortran_apply_begin(nek_context *context, const char *name,
                            const void *x, int64_t xCount, void *y,
                            int64_t yCount, int64_t valueBytes, int add) {
  return forward("nek_apply_begin", context, [&] {
    requireVectors(*context, name, xCount, yCount, valueBytes);
    return nek_apply_begin(context, name, x, y, add);
  });
}

int nek_fortran_csr_values(nek_context *context, const char *name, void *values,
                           int64_t count, int64_t valueBytes) {
  return forward("nek_csr_values", context, [&] {
    requirePrecision(valueBytes, context->module.value_bytes, "`values`");
    return nek_csr_values(context, name, values, count);
  });
}

int nek_fortran_malloc(nek_context *context, int64_t count, int64_t valueBytes,
                       void **out) {
  return forward("nek_malloc", context, [&] {
    if (count < 0 || count > kNoLimit / valueBytes)
      fail(NEK_ERROR_ARGUMENT, "`count` is ", count, " but must be from 0 to ",
           kNoLimit / valueBytes);
    return nek_malloc(context, count * valueBytes, out);
  });
}

int nek_fortran_copy(nek_context *context, void *to, int64_t toCount,
                     const void *from, int64_t fromCount, int64_t valueBytes) {
  return forward("nek_copy", context, [&] {
    requireSize("to", toCount);
    requireSize("from", fromCount);
    if (toCount != fromCount)
      fail(NEK_ERROR_ARGUMENT, "`to` has ", toCount, " values and `from` has ",
           fromCount);
    return nek_copy(context, to, from, toCount * valueBytes);
  });
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
