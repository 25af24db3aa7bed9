/* The interface between compiled kernels and their callers. C99, only libc. */

#ifndef NEK_MODULE_H
#define NEK_MODULE_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NEK_ABI_VERSION 4

/* Scratch and stored data start at a multiple of this many bytes. */
#define NEK_ALIGNMENT 64

/* One argument of a kernel. With n local DoFs, entry i of element e of
   component c is data[c * stride + j], where j is
     map[e * n + i]                  with a map,
     e * n + i                       in the elementwise layout,
     ((e / W) * n + i) * W + e % W   in the layout interleaved(W).
   Params, coordinates ([element][node][dim]) and stored data use only `data`.
   Coordinates are doubles, and all else has the module's precision. */
typedef struct nek_array {
  void *data;
  int64_t stride;
  const int32_t *map; /* null for none; the space `points` takes none */
  int64_t add; /* an output is overwritten if 0; with a map it always adds */
  /* Where an output's map has a negative entry j, the value is stored to
     overflow[c * overflow_stride + ~j]. Null if there is no such entry. */
  void *overflow;
  int64_t overflow_stride;
  /* Null, or a factor of -1, 0 or 1 for each entry of the map, at
     signs[c * signs_stride + e * n + i]. With 0 the value is 0, whatever it
     was. */
  const int8_t *signs;
  int64_t signs_stride;
} nek_array;

/* Works on elements [begin, end), and touches no entry of any other. A CPU adds
   through a map in the order of its entries. A GPU adds atomically, in any
   order. */
typedef void (*nek_kernel_function)(const nek_array *arguments, void *scratch,
                                    int64_t begin, int64_t end);

typedef enum nek_slot_kind {
  NEK_SLOT_INPUT,
  NEK_SLOT_OUTPUT,
  NEK_SLOT_FIELD,
  NEK_SLOT_PARAM,
  NEK_SLOT_COORDINATES,
  NEK_SLOT_STORED,
  /* [element][face]: 0 for a face that is not in the face set, -1 where the
     element is the minus side of one that is, and 1 otherwise. */
  NEK_SLOT_SIDES,
  /* The traces of an exchange: written, read back, and read through a map that
     names, for each point, the same point of the neighbour. At a face that is
     outside the kernel's face sets, the map names the point itself. */
  NEK_SLOT_TRACES,
  NEK_SLOT_OWN_TRACES,
  NEK_SLOT_NEIGHBOUR_TRACES,
  /* The same, where the stage of fixed traces writes them. */
  NEK_SLOT_FIXED_TRACES
} nek_slot_kind;

/* What one argument of a kernel is. */
typedef struct nek_slot {
  int64_t kind;  /* a nek_slot_kind */
  int64_t index; /* into the functions, params, face sets or exchanges */
} nek_slot;

/* On a GPU, a kernel is found by name in the module's image. Its parameters are
   a nek_array for each slot, by value, then scratch, begin and end. Any
   one-dimensional grid is right; a full one has a thread block for each batch.
   Thread block b uses the scratch from byte b * scratch_bytes on.

   A GPU kernel that writes stored data or traces, and has no input, can be made
   to depend on device memory. If the `overflow` of its first argument that is
   a field or traces is not null, it points to an int64_t, and the kernel does
   nothing where that is 0. */
typedef struct nek_kernel {
  const char *name;             /* null where there is no such kernel */
  nek_kernel_function function; /* null on a GPU */
  int64_t n_slots;
  const nek_slot *slots;
  int64_t width; /* elements in a batch; batches start at its multiples */
  int64_t scratch_bytes;
  int64_t threads;      /* of a thread block, exactly; 0 on a CPU */
  int64_t shared_bytes; /* its dynamic shared memory */
} nek_kernel;

/* A cell's entities are its vertices, then its edges, then its faces. An
   orientation lists an entity's vertices in another lattice order. A vertex has
   orientation 0, an edge 0 and 2, a triangle 0 to 5 and a quadrilateral all. */
#define NEK_ORIENTATIONS 8

/* Which of the entity's vertices an orientation lists in place i. */
static inline int nek_oriented_vertex(int n_vertices, int orientation, int i) {
  const int first = orientation / 2;
  const int step = orientation % 2 && (i == 1 || i == 2) ? 3 - i : i;
  return n_vertices == 3 ? (first + step) % 3 : first ^ step;
}

static inline int nek_has_orientation(int n_vertices, int orientation) {
  return orientation < 2 * n_vertices &&
         (n_vertices > 2 || orientation % 2 == 0);
}

/* The DoFs inside each entity. Let two cells list an entity's vertices alike,
   each in some orientation. They conform there if their layouts are equal, and
   then their DoFs, times their signs, are the same one by one. A face's layout
   covers its edges. */
typedef struct nek_sharing {
  /* Why the space cannot be continuous. Unless this is null, all else is. */
  const char *obstacle;
  const int64_t *starts;  /* [entity], of its DoFs; and their number in all */
  const int32_t *layouts; /* [orientation][entity] */
  const int32_t *dofs;    /* [orientation][entity][dof] */
  const int8_t *signs;    /* likewise; null if all are 1 */
} nek_sharing;

/* A space on one block. Its kernel, and the block's, run on the CPU in double
   precision, whatever the module's targets and precision. */
typedef struct nek_element {
  int64_t n_dofs; /* 0 where the space does not exist on the block */
  /* (coordinates, output): the nodes' positions, as dim components in the
     elementwise layout. Modal spaces have none. */
  nek_kernel nodes;
  nek_sharing sharing;
} nek_element;

/* A face of a reference cell. Its vertices are numbers in the cell's lattice
   order, ascending, which is the face's own lattice order too. A triangle
   collapses at its last vertex. */
typedef struct nek_face {
  int64_t n_vertices;
  int64_t vertices[4];
} nek_face;

/* The rest of a block's reference cell. */
typedef struct nek_cell {
  int64_t n_vertices;
  const int64_t *vertex_nodes; /* the geometry's node at each vertex */
  int64_t n_edges;             /* 0 below three dimensions */
  const nek_face *edges;
  /* Where there are triangular faces: the rotations that keep the geometry's
     nodes, the identity first. Node i of a turned element is the node that the
     element had at turns[turn * n_nodes + i]. */
  int64_t n_turns;
  const int32_t *turns;
  const double *nodes; /* the geometry's, on the cell: [n_nodes][dim] */
} nek_cell;

/* Where det J is sampled: a product of points in the cube [-1, 1]^dim, the
   first direction fastest. Cells with triangles are that cube, collapsed. */
typedef struct nek_samples {
  const int64_t *counts; /* [dim]; null where det J is constant */
  const double *points;  /* each direction's in turn, ascending */
  int64_t is_exact;      /* 1 if det J is the polynomial through the samples */
} nek_samples;

typedef struct nek_block {
  const char *name;
  const char *shape;
  int64_t n_nodes; /* of the geometry */
  /* If the geometry is `affine`, the reference vertices, [n_nodes][dim]. */
  const double *affine_vertices;
  int64_t interleave;          /* W, or 1 for the elementwise layout */
  const nek_element *elements; /* by space */
  /* (coordinates, output): det J at n_samples points, [element][sample]. */
  nek_kernel jacobian;
  int64_t n_samples;
  int64_t n_faces;
  const nek_face *faces;
  nek_cell cell;
  nek_samples samples;
} nek_block;

typedef enum nek_face_kind {
  NEK_FACES_BOUNDARY, /* with no neighbour in any block */
  NEK_FACES_TAGGED,   /* those of them that have a tag */
  NEK_FACES_INTERIOR  /* with a neighbour in one of some blocks */
} nek_face_kind;

/* A choice among the faces of any block. */
typedef struct nek_face_set {
  int64_t kind; /* a nek_face_kind */
  const char *tag;
  int64_t n_vertices; /* only faces with so many; 0 for all */
  int64_t n_neighbours;
  const int64_t *neighbours; /* blocks */
  int64_t face; /* only the face of each cell with this number; -1 for all */
} nek_face_set;

/* Values at points on faces, which elements hand to their neighbours. An
   element's record is [face][point], over its faces with n_vertices. Records
   are interleaved by the kernel's width on a CPU, and elementwise on a GPU. */
typedef struct nek_exchange {
  int64_t n_components;
  int64_t n_vertices;
  int64_t n_points;
  /* [point][vertex]: each point as a mean of the face's vertices. Every
     symmetry of the face maps the set of points to itself. */
  const double *points;
  /* 1 if an element is its own neighbour across a rotational period. The values
     then follow from x alone, which the rotation takes to the element's own. */
  int64_t is_position;
} nek_exchange;

/* An adjoint reads test functions and writes trial functions. A share is a
   field that follows from the maps: at each DoF, one over the number of their
   entries that name it, and 1 in a space without a map. */
typedef enum nek_role { NEK_TRIAL, NEK_TEST, NEK_FIELD, NEK_SHARE } nek_role;

typedef struct nek_function {
  const char *name;
  int64_t role; /* a nek_role */
  int64_t space;
  int64_t n_components;
} nek_function;

typedef struct nek_param {
  const char *name;
  int64_t size;
  const double *defaults; /* null for none */
  int64_t rank;
  const int64_t *extents;
} nek_param;

/* `setup` fills the stored data that `apply` reads, and runs again when one of
   its arguments changes. The data takes stored_values values an element, the
   count rounded up to a multiple of apply's width. In the last stage, `apply`
   writes every output of the operator. */
typedef struct nek_kernels {
  nek_kernel setup;
  nek_kernel apply;
  int64_t stored_values;
} nek_kernels;

typedef enum nek_stage {
  /* Writes traces that are free of the input. It runs before the other parts'
     set-up, and again when one of its arguments changes. */
  NEK_STAGE_FIXED_TRACES,
  NEK_STAGE_TRACES,
  NEK_STAGE_OUTPUT
} nek_stage;

/* Where on a cell's rim a kernel divides by det J, or by a face's measure. */
typedef enum nek_division {
  NEK_DIVIDES_INSIDE,   /* nowhere */
  NEK_DIVIDES_ON_FACES, /* inside the faces */
  NEK_DIVIDES_ANYWHERE  /* on edges and at vertices too */
} nek_division;

/* A piece of an operator on one block. A target that the module lacks has no
   kernels. */
typedef struct nek_part {
  int64_t block;
  int64_t stage; /* a nek_stage */
  /* -1 for all the block's elements. Else a face set, and the part is for the
     elements with a face in it, numbered afresh in their order: every function
     then needs a map, and outputs add. One part of a block writes an exchange,
     and those that read it have the same elements. */
  int64_t selection;
  nek_kernels cpu;
  nek_kernels gpu;
  int64_t division; /* a nek_division */
} nek_part;

/* What an operator's kernels write. */
typedef enum nek_result {
  NEK_RESULT_FUNCTIONS,
  /* Each element's part, as a function in the space `element`. The operator's
     value is their sum. */
  NEK_RESULT_NUMBER,
  /* The diagonals of the element matrices, as functions. Where a map names one
     DoF twice in an element, the assembled diagonal also has the entries that
     couple the two. */
  NEK_RESULT_DIAGONAL,
  /* [element][row][column], in one slot. Rows run over the outputs, as
     [function][component][local dof], and columns likewise. A map has a place
     for each entry of each matrix. */
  NEK_RESULT_MATRIX
} nek_result;

#define NEK_ALL_ROTATIONS (-1)

typedef struct nek_operator {
  const char *name;
  int64_t n_inputs;
  const int64_t *inputs; /* functions, in the order of x */
  int64_t n_outputs;
  const int64_t *outputs; /* functions, in the order of y */
  int64_t result;         /* a nek_result */
  int64_t n_parts;
  const nek_part *parts; /* by stage */
  int64_t n_columns;
  const int64_t *columns; /* of a diagonal or matrix: its operator's inputs */
  /* Of a diagonal, matrix or adjoint: the index of the operator that it names,
     through any adjoints, and whose constraints it follows. Where it names
     none, a diagonal has a hidden one, and the others have -1. */
  int64_t action;
  int64_t is_hidden; /* 1 if it is only there as a diagonal's action */
  /* 1 if it solves with element mass matrices on the side of y, -1 on the side
     of x, and else 0. That side's spaces must have no map. */
  int64_t inverse_mass;
  int64_t is_linear; /* 1 if it has inputs, and y is linear in them */
  /* The rotations between periodic faces under which `dS` is right: all, or
     those about coordinate axis k where bit k is set. The plane's axis is 2. */
  int64_t rotations;
} nek_operator;

/* The threads of a block in the GPU kernels that every module has. */
#define NEK_HELPER_THREADS 256

/* What `nek_digest` keeps of some arrays. It starts as zeros. */
typedef struct nek_watch {
  int64_t changed; /* 0 if the last two digests were equal */
  uint64_t digest;
  uint64_t sum; /* these two are 0 between digests */
  int64_t arrivals;
} nek_watch;

/* The built-in spaces come first. */
enum { NEK_SPACE_ELEMENT, NEK_SPACE_POINTS };

typedef struct nek_module {
  int64_t abi_version;
  int64_t value_bytes; /* the precision: 8 for double, 4 for float */
  /* The instruction set extensions that the kernels use, as GCC spells them,
     separated by commas. */
  const char *cpu_features;
  /* A fatbin, or null. Besides the operators' kernels it has these, for
     NEK_HELPER_THREADS threads a block and any grid:
       nek_segment_sum(void *dst, int64_t dst_stride, const int32_t *index,
                       const void *src, int64_t src_stride,
                       const int64_t *start, int64_t count, int64_t components,
                       int64_t add)
     For each component c and i < count it sums src[c * src_stride + k] in order
     over start[i] <= k < start[i + 1], and stores the sum in, or adds it to,
     dst[c * dst_stride + index[i]]. A null `index` stands for 0, 1, 2 and so
     on. With a null `start`, k is index[i] alone.
       nek_signed_sum(the same, const int64_t *places)
     Its terms are src[c * src_stride + p] for p = places[k], or, where p is
     negative, -src[c * src_stride + ~p].
       nek_digest(const void *values, int64_t count, int64_t first,
                  nek_watch *watch, int64_t is_last)
     Adds count > 0 values, numbered from `first`, to a digest, and with
     `is_last` completes it. Each thread needs 8 bytes of shared memory. */
  const void *gpu_image;
  int64_t gpu_image_bytes;
  const char *gpu_architectures; /* "sm_80,sm_90"; null without an image */
  int64_t dim;
  int64_t n_spaces;
  const char *const *spaces;
  int64_t n_blocks;
  const nek_block *blocks;
  int64_t n_functions;
  const nek_function *functions;
  int64_t n_params;
  const nek_param *params;
  int64_t n_operators;
  const nek_operator *operators;
  int64_t n_face_sets;
  const nek_face_set *face_sets;
  int64_t n_exchanges;
  const nek_exchange *exchanges;
  const char *cpu; /* the name that the kernels were compiled for */
  /* Null, or the same module for a CPU with more features. Only the operators'
     CPU kernels differ: in their slots, widths, scratch and stored data. */
  const struct nek_module *next_variant;
  int64_t cuda_version; /* of the image's toolkit: 12080 for 12.8; else 0 */
} nek_module;

/* The first extension that the module's kernels use and this processor lacks,
   or null if they can run here. A name that this header does not know counts as
   lacking, and comes with the rest of the list. */
static inline const char *nek_missing_cpu_feature(const nek_module *module) {
  const char *rest = module->cpu_features;
  while (*rest) {
    const size_t length = strcspn(rest, ",");
    int known = 0;
#if defined(__x86_64__) && defined(__GNUC__)
/* A macro, because the built-in takes only literals. */
#define NEK_CHECK_FEATURE(name)                                                \
  if (length == sizeof(name) - 1 && strncmp(rest, name, length) == 0) {        \
    if (!__builtin_cpu_supports(name))                                         \
      return name;                                                             \
    known = 1;                                                                 \
  }
    __builtin_cpu_init();
    NEK_CHECK_FEATURE("sse3")
    NEK_CHECK_FEATURE("ssse3")
    NEK_CHECK_FEATURE("sse4.1")
    NEK_CHECK_FEATURE("sse4.2")
    NEK_CHECK_FEATURE("popcnt")
    NEK_CHECK_FEATURE("avx")
    NEK_CHECK_FEATURE("avx2")
    NEK_CHECK_FEATURE("fma")
    NEK_CHECK_FEATURE("bmi")
    NEK_CHECK_FEATURE("bmi2")
    NEK_CHECK_FEATURE("avx512f")
    NEK_CHECK_FEATURE("avx512vl")
    NEK_CHECK_FEATURE("avx512dq")
    NEK_CHECK_FEATURE("avx512bw")
    NEK_CHECK_FEATURE("avx512cd")
    NEK_CHECK_FEATURE("avx512vbmi")
    NEK_CHECK_FEATURE("avx512vbmi2")
#undef NEK_CHECK_FEATURE
#endif
    if (!known)
      return rest;
    rest += length + (rest[length] == ',');
  }
  return NULL;
}

/* The last of the module's variants that this processor can run, or the module
   itself if there is none. The search stops early at a variant whose `cpu` is
   the value of NEK_MAX_CPU in the environment. */
static inline const nek_module *nek_best_variant(const nek_module *module) {
  const char *last = getenv("NEK_MAX_CPU");
  while (module->next_variant && !(last && strcmp(last, module->cpu) == 0) &&
         !nek_missing_cpu_feature(module->next_variant))
    module = module->next_variant;
  return module;
}

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif /* NEK_MODULE_H */
