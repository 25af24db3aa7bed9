/* Part of nek_petsc.h: how PETSc's reference cells lie on nekc's. */

#ifndef NEK_PETSC_CELLS_H
#define NEK_PETSC_CELLS_H

#include <petscdmplex.h>

enum { kNekMaxVertices = 8 };

typedef struct {
  DMPolytopeType type;
  const char *shape;
  int vertexCount;
  /* The vertices in lattice order, by their place in the point's closure. */
  int lattice[kNekMaxVertices];
  /* Whether both libraries use the same reference coordinates. Curved cells and
     PetscFE need that. */
  int sharesCoordinates;
} NekPolytope;

static inline PetscErrorCode nekFindPolytope(DM dm, PetscInt point,
                                             const NekPolytope **out) {
  static const NekPolytope kAll[] = {
      {DM_POLYTOPE_POINT, "", 1, {0}, 0},
      {DM_POLYTOPE_SEGMENT, "seg", 2, {0, 1}, 1},
      {DM_POLYTOPE_TRIANGLE, "tri", 3, {0, 1, 2}, 1},
      {DM_POLYTOPE_QUADRILATERAL, "quad", 4, {0, 1, 3, 2}, 1},
      {DM_POLYTOPE_TETRAHEDRON, "tet", 4, {0, 2, 1, 3}, 1},
      {DM_POLYTOPE_HEXAHEDRON, "hex", 8, {0, 3, 1, 2, 4, 5, 7, 6}, 1},
      {DM_POLYTOPE_TRI_PRISM, "prism", 6, {0, 1, 3, 5, 2, 4}, 0},
      {DM_POLYTOPE_PYRAMID, "pyr", 5, {0, 3, 1, 2, 4}, 0},
      {DM_POLYTOPE_POINT_PRISM_TENSOR, "seg", 2, {0, 1}, 0},
      {DM_POLYTOPE_SEG_PRISM_TENSOR, "quad", 4, {0, 1, 2, 3}, 0},
      {DM_POLYTOPE_TRI_PRISM_TENSOR, "prism", 6, {0, 2, 3, 5, 1, 4}, 0},
      {DM_POLYTOPE_QUAD_PRISM_TENSOR, "hex", 8, {0, 1, 3, 2, 4, 5, 7, 6}, 0}};
  DMPolytopeType type;
  PetscCall(DMPlexGetCellType(dm, point, &type));
  for (size_t i = 0; i < sizeof kAll / sizeof *kAll; ++i)
    if (kAll[i].type == type) {
      *out = &kAll[i];
      return PETSC_SUCCESS;
    }
  SETERRQ(PETSC_COMM_SELF, PETSC_ERR_SUP,
          "point %" PetscInt_FMT " is a %s, for which nekc has no shape", point,
          DMPolytopeTypes[type]);
}

/* The vertices of any point of the mesh, in lattice order. */
static inline PetscErrorCode
nekGetVertices(DM dm, PetscInt point, int64_t *vertices, int *vertexCount) {
  const NekPolytope *polytope = NULL;
  PetscInt begin, end, size, *closure = NULL, found[kNekMaxVertices] = {0};
  int count = 0;
  PetscCall(nekFindPolytope(dm, point, &polytope));
  PetscCall(DMPlexGetDepthStratum(dm, 0, &begin, &end));
  PetscCall(DMPlexGetTransitiveClosure(dm, point, PETSC_TRUE, &size, &closure));
  for (PetscInt i = 0; i < 2 * size && count < kNekMaxVertices; i += 2)
    if (closure[i] >= begin && closure[i] < end)
      found[count++] = closure[i];
  PetscCall(
      DMPlexRestoreTransitiveClosure(dm, point, PETSC_TRUE, &size, &closure));
  PetscCheck(count == polytope->vertexCount, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "point %" PetscInt_FMT " has %d distinct vertices, not %d; a "
             "period needs at least three cells",
             point, count, polytope->vertexCount);
  for (int i = 0; i < count; ++i)
    vertices[i] = found[polytope->lattice[i]];
  *vertexCount = count;
  return PETSC_SUCCESS;
}

/* Runs a kernel of (coordinates, output) on one element. */
static inline PetscErrorCode nekRunOnElement(const nek_kernel *kernel,
                                             double *coordinates,
                                             double *output, int64_t stride) {
  nek_array arguments[2];
  char *memory;
  PetscCall(PetscArrayzero(arguments, 2));
  arguments[0].data = coordinates;
  arguments[1].data = output;
  arguments[1].stride = stride;
  PetscCall(PetscMalloc1(kernel->scratch_bytes + NEK_ALIGNMENT, &memory));
  kernel->function(arguments, memory + -(uintptr_t)memory % NEK_ALIGNMENT, 0,
                   1);
  PetscCall(PetscFree(memory));
  return PETSC_SUCCESS;
}

/* Writes up to `room` equispaced nodes of a simplex or tensor cell, and returns
   how many the degree has. */
static inline int64_t nekFillLattice(int dim, int isSimplex, int degree,
                                     int64_t room, double *nodes) {
  int64_t count = 0;
  for (int k = 0; k <= (dim > 2 ? degree : 0); ++k)
    for (int j = 0; j <= (dim > 1 ? degree : 0); ++j)
      for (int i = 0; i <= (isSimplex ? degree - j - k : degree); ++i) {
        const int index[] = {i, j, k};
        for (int d = 0; d < PetscMin(dim, 3) && count < room; ++d)
          nodes[count * dim + d] = 2.0 * index[d] / degree - 1;
        ++count;
      }
  return count;
}

/* The reference coordinates of a block's geometry nodes, [node][dim], which the
   caller frees. The descriptor does not list them, so they are taken to be
   equispaced: just then does the cell with those coordinates have det J = 1. */
static inline PetscErrorCode nekGetReferenceNodes(const nek_block *block,
                                                  int dim, double **out) {
  const int isSimplex = block->cell.n_vertices == dim + 1;
  double *nodes, *determinants;
  int64_t count = 0;
  PetscCall(PetscMalloc1(block->n_nodes * dim, &nodes));
  for (int degree = 1; count < block->n_nodes; ++degree)
    count = nekFillLattice(dim, isSimplex, degree, block->n_nodes, nodes);

  int isEquispaced = count == block->n_nodes;
  PetscCall(PetscMalloc1(block->n_samples, &determinants));
  PetscCall(nekRunOnElement(&block->jacobian, nodes, determinants, 0));
  for (int64_t i = 0; i < block->n_samples; ++i)
    isEquispaced &= fabs(determinants[i] - 1) < 1e-8;
  PetscCall(PetscFree(determinants));
  PetscCheck(isEquispaced, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "block `%s` needs `geometry = lagrange(G, nodes = equispaced)`, "
             "with one degree G",
             block->name);
  *out = nodes;
  return PETSC_SUCCESS;
}

#endif /* NEK_PETSC_CELLS_H */
