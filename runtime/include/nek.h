/* libnek: applies the operators of a compiled module to a mesh. C99.

   Each call returns NEK_SUCCESS, or another nek_status with a message in
   nek_last_error(), and then leaves the context as it was. `count` is an
   array's length in values, and is checked; an empty array may be null. Setters
   copy from host memory, and round to the module's precision. A context serves
   one thread at a time. */

#ifndef NEK_H
#define NEK_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */

#include "nek_module.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum nek_status {
  NEK_SUCCESS,
  NEK_ERROR_ARGUMENT,    /* a wrong name, count, index or pointer */
  NEK_ERROR_NOT_SET,     /* the call needs something that is not set */
  NEK_ERROR_GEOMETRY,    /* an element, or how elements meet, is not valid */
  NEK_ERROR_UNSUPPORTED, /* the module cannot run on this device or library */
  NEK_ERROR_MEMORY,
  NEK_ERROR_DEVICE,  /* the CUDA driver reported a failure */
  NEK_ERROR_CAPTURE, /* the call cannot be captured in a graph */
  NEK_ERROR_INTERNAL
} nek_status;

typedef struct nek_context nek_context;

/* `device` is "cpu", "cuda:N", or "cuda" for "cuda:0". The module must outlive
   the context. On failure *out is null. */
int nek_create(const nek_module *module, const char *device, nek_context **out);

/* Waits for the device. Accepts null. */
void nek_destroy(nek_context *context);

/* `coordinates` is [element][node][dim]. With an unchanged number of elements
   all else is kept; a new number unsets the block's maps, vertices and ghosts,
   the fields that live on it, and all tags. */
int nek_set_block(nek_context *context, const char *block, int64_t n_elements,
                  const double *coordinates, int64_t count);

/* `map` is [element][local dof], with entries in [0, n_dofs). A space has a map
   on all its blocks, with one n_dofs, or on none. If the space's size changes,
   its fields are unset. */
int nek_set_map(nek_context *context, const char *block, const char *space,
                const int32_t *map, int64_t count, int64_t n_dofs);

/* `vertices` is [element][vertex]: any numbers from 0 up, in the order in which
   the vertices occur among the geometry's nodes. The two sides of a periodic
   mesh have the same numbers. */
int nek_set_vertices(nek_context *context, const char *block,
                     const int64_t *vertices, int64_t count);

/* The block's last n_ghosts elements are only neighbours. They add nothing to
   y, and their faces are never boundary. */
int nek_set_ghosts(nek_context *context, const char *block, int64_t n_ghosts);

/* Names some faces, once all blocks have their vertices. `vertices` is
   [face][vertex], in any order, and -1 pads triangles among quadrilaterals. */
int nek_set_tag(nek_context *context, const char *tag, int64_t n_faces,
                const int64_t *vertices, int64_t count);

/* Turns the elements of all blocks so that `modified` conforms on triangular
   faces. Call it before any map or field is set. Later coordinates and vertices
   are still given in the caller's order. */
int nek_orient(nek_context *context);

/* `order` is [element][node]: which of the caller's nodes is at each of the
   geometry's, after nek_orient. */
int nek_get_node_order(nek_context *context, const char *block, int32_t *order,
                       int64_t count);

/* Gives `lagrange` or `modified` a continuous map, with its signs, on all its
   blocks. DoFs are numbered as the elements first reach them. */
int nek_build_map(nek_context *context, const char *space);

/* Both arrays are [element][local dof]. `signs` may be null if all are 1. */
int nek_get_map(nek_context *context, const char *block, const char *space,
                int32_t *map, int8_t *signs, int64_t count);

/* The DoFs of one component whose functions do not vanish on a tag's faces, or
   on the boundary if `tag` is null, ascending. `dofs` has room for `capacity`
   of them, or is null to ask only for their number. */
int nek_boundary_dofs(nek_context *context, const char *space, const char *tag,
                      int32_t *dofs, int64_t capacity, int64_t *n_dofs);

/* Lists elements in an order that keeps neighbours close in memory: give
   element order[i] as the i-th. `coordinates` is as for nek_set_block. */
int nek_order_elements(int64_t dim, int64_t n_elements,
                       const double *coordinates, int64_t count,
                       int64_t *order);

/* Tensors are row-major. */
int nek_set_param(nek_context *context, const char *name, const double *values,
                  int64_t count);

/* The same, for callers that know their tensor's extents, which are checked. */
int nek_set_tensor(nek_context *context, const char *name, const double *values,
                   int64_t count, const int64_t *extents, int64_t rank);

/* `values` is [component][dof]. */
int nek_set_field(nek_context *context, const char *name, const double *values,
                  int64_t count);

/* Sets a field without a copy. `values` is in the device's memory and the
   module's precision, and is borrowed until the field is set, bound or unset
   again. Each application sees the values that are there when it starts. */
int nek_bind_field(nek_context *context, const char *name, const void *values,
                   int64_t count);

/* By default every run gives the same bits. With 0, a GPU adds to shared DoFs
   in any order, which is faster. */
int nek_set_deterministic(nek_context *context, int deterministic);

/* `stream` is a cudaStream_t or CUstream of the device's primary context. With
   one, kernels are only enqueued on it. With null, the default, each call
   returns when its work is complete. */
int nek_set_stream(nek_context *context, void *stream);

/* The DoFs of one component: the map's, or else [block][element][local dof],
   with the padding of interleaved blocks. */
int nek_space_size(nek_context *context, const char *space, int64_t *n_dofs);

/* `out` is [dof][dim]. Padding, and DoFs that no map names, get zeros. */
int nek_node_coordinates(nek_context *context, const char *space, double *out,
                         int64_t count);

/* The lengths of x and y, which are [function][component][dof]. */
int nek_operator_size(nek_context *context, const char *name, int64_t *n_in,
                      int64_t *n_out);

/* Does now what the next nek_apply and nek_apply_add would do first: allocates,
   plans, and runs the set-up. Both can then be captured in a CUDA graph. */
int nek_prepare(nek_context *context, const char *name);

/* y = A(x). Both are in the device's memory and the module's precision, and
   must not overlap. */
int nek_apply(nek_context *context, const char *name, const void *x, void *y);

/* y += A(x). */
int nek_apply_add(nek_context *context, const char *name, const void *x,
                  void *y);

/* nek_apply, or with `add` nek_apply_add, in two halves that give the same
   bits. The first reads no entry of x that a ghost has, so those may arrive
   while it runs. Until the second, leave y, bound fields and the rest of x
   alone, and call no setter. */
int nek_apply_begin(nek_context *context, const char *name, const void *x,
                    void *y, int add);
int nek_apply_end(nek_context *context, const char *name);

/* A factor of -1, 0 or 1 for each entry of the block's map: an element's local
   DoF is the global one times its sign. A new map has none. */
int nek_set_signs(nek_context *context, const char *block, const char *space,
                  const int8_t *signs, int64_t count);

typedef enum nek_ordering {
  NEK_BY_COMPONENT, /* [component][dof], the default */
  NEK_INTERLACED    /* [dof][component] */
} nek_ordering;

/* A nek_ordering for the space's functions in x, y and fields. A change unsets
   its fields that have several components. */
int nek_set_ordering(nek_context *context, const char *space, int ordering);

/* Makes a square linear operator the identity at these entries of x and y:
   others do not depend on them, and y[i] = x[i]. Its diagonal, its sparse
   matrix and its adjoint follow. The entries may repeat, and replace those
   given before. */
int nek_constrain(nek_context *context, const char *name,
                  const int32_t *entries, int64_t count);

/* OpenMP threads, from 1, the default, to 1024. Any count gives the same bits.
   Memory lies near the threads that use it if this is called first. */
int nek_set_threads(nek_context *context, int count);

/* For a host that runs bare kernels on its own threads. Group g is the block's
   elements from g * group_size on, and gets colours[g] in [0, *n_colours).
   Groups of one colour write no common entry of y. */
int nek_colour(nek_context *context, const char *name, const char *block,
               int64_t group_size, int32_t *colours, int64_t count,
               int32_t *n_colours);

/* The next three assemble a `matrix` operator in compressed sparse rows. Each
   size is less than 2^31. */
int nek_csr_size(nek_context *context, const char *name, int64_t *n_rows,
                 int64_t *n_columns, int64_t *n_nonzeros);

/* To host memory: n_rows + 1 starts, and each row's columns, ascending. Signs,
   constraints and values do not change it. */
int nek_csr_pattern(nek_context *context, const char *name, int32_t *row_starts,
                    int64_t n_starts, int32_t *columns, int64_t count);

/* Overwrites `values`, in the device's memory and the module's precision.
   Fails if the pattern has changed since it was asked for. */
int nek_csr_values(nek_context *context, const char *name, void *values,
                   int64_t count);

/* The device's memory, not initialised; null for 0 bytes. It lasts until
   nek_free or nek_destroy. */
int nek_malloc(nek_context *context, int64_t bytes, void **out);

/* Waits for the device, and unsets any field that is bound to the memory.
   Accepts null. */
int nek_free(nek_context *context, void *memory);

/* Either side may be the host's memory or the device's; they must not overlap.
   The copy follows the work on the stream, and is complete on return. */
int nek_copy(nek_context *context, void *to, const void *from, int64_t bytes);

/* The message of this thread's last failed call; empty if there was none. */
const char *nek_last_error(void);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif /* NEK_H */
