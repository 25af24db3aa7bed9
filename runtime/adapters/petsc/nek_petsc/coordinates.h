/* Part of nek_petsc.h: the context's geometry follows the mesh's. */

#ifndef NEK_PETSC_COORDINATES_H
#define NEK_PETSC_COORDINATES_H

#include "cells.h"
#include "state.h"

#include <petscfe.h>

/* How one of the mesh's two sets of coordinates gives a block's nodes. */
typedef struct {
  int isKnown;
  /* The PetscFE's basis at the nodes. Null where the values are the vertices.
   */
  PetscTabulation basis;
} NekNodeRule;

/* The PetscFE of a coordinate DM, or null if it has none for such a cell. */
static inline PetscErrorCode
nekGetCoordinateFe(DM dm, const NekPolytope *polytope, PetscFE *out) {
  PetscInt fields;
  PetscObject field;
  PetscClassId id;
  PetscDualSpace dual;
  DM reference;
  DMPolytopeType type;
  *out = NULL;
  PetscCall(DMGetNumFields(dm, &fields));
  if (fields == 0 || !polytope->sharesCoordinates)
    return PETSC_SUCCESS;
  PetscCall(DMGetField(dm, 0, NULL, &field));
  PetscCall(PetscObjectGetClassId(field, &id));
  if (id != PETSCFE_CLASSID)
    return PETSC_SUCCESS;
  PetscCall(PetscFEGetDualSpace((PetscFE)field, &dual));
  PetscCall(PetscDualSpaceGetDM(dual, &reference));
  PetscCall(DMPlexGetCellType(reference, 0, &type));
  if (type == polytope->type)
    *out = (PetscFE)field;
  return PETSC_SUCCESS;
}

/* DMLocalizeCoordinates lists a cell's vertices in the order of its closure,
   which in some versions is not that of the PetscFE that it gives them. */
static inline PetscErrorCode nekFindNodeRule(PetscFE fe, const nek_block *block,
                                             int isLocalized, int dim,
                                             NekNodeRule *rule) {
  double *reference = NULL;
  PetscInt size;
  rule->isKnown = 1;
  PetscCall(PetscFEGetDimension(fe, &size));
  if (size != block->n_nodes * dim)
    return PETSC_SUCCESS;
  PetscCall(nekGetReferenceNodes(block, dim, &reference));
  PetscCall(PetscFECreateTabulation(fe, 1, (PetscInt)block->n_nodes, reference,
                                    0, &rule->basis));
  PetscCall(PetscFree(reference));
  /* A node that the PetscFE has too gets the same bits in every cell. */
  PetscReal *entries = rule->basis->T[0];
  int hasSameNodes = 1;
  for (PetscInt i = 0; i < size * size; ++i)
    if (fabs(entries[i] - round(entries[i])) < 1e-13)
      entries[i] = round(entries[i]);
    else
      hasSameNodes = 0;
  if (isLocalized && hasSameNodes && block->n_nodes == block->cell.n_vertices)
    PetscCall(PetscTabulationDestroy(&rule->basis));
  return PETSC_SUCCESS;
}

static inline void nekEvaluateNodes(PetscTabulation basis,
                                    const PetscScalar *values, double *nodes) {
  const PetscReal *entry = basis->T[0];
  for (PetscInt node = 0; node < basis->Np; ++node, nodes += basis->Nc) {
    for (PetscInt d = 0; d < basis->Nc; ++d)
      nodes[d] = 0;
    for (PetscInt i = 0; i < basis->Nb; ++i)
      for (PetscInt d = 0; d < basis->Nc; ++d)
        nodes[d] += *entry++ * values[i];
  }
}

/* `values` are the coordinates of the cell's closure. */
static inline PetscErrorCode nekCopyVertices(DM mesh, const nek_block *block,
                                             int dim, PetscInt cell,
                                             const NekPolytope *polytope,
                                             const PetscScalar *values,
                                             double *nodes) {
  PetscSection section;
  PetscInt begin, end, inside = 0;
  PetscCall(DMGetCoordinateSection(mesh, &section));
  PetscCall(PetscSectionGetChart(section, &begin, &end));
  if (cell >= begin && cell < end)
    PetscCall(PetscSectionGetDof(section, cell, &inside));
  PetscCheck(block->n_nodes == polytope->vertexCount && inside == 0,
             PETSC_COMM_SELF, PETSC_ERR_SUP,
             "the coordinates of cell %" PetscInt_FMT " are not those of its "
             "vertices, so they need a PetscFE of its shape, which can be "
             "neither a prism nor a pyramid",
             cell);
  for (int64_t v = 0; v < block->n_nodes; ++v) {
    PetscCheck(block->cell.vertex_nodes[v] == v, PETSC_COMM_SELF, PETSC_ERR_SUP,
               "block `%s` needs `affine` or `lagrange(1)`", block->name);
    for (int d = 0; d < dim; ++d)
      nodes[v * dim + d] = values[polytope->lattice[v] * dim + d];
  }
  return PETSC_SUCCESS;
}

/* Without DMLocalizeCoordinates, a cell at a periodic seam has nodes at both
   ends of the domain. This moves those at the lower end up by a period. */
static inline PetscErrorCode nekUnwrap(DM mesh, int dim, int64_t count,
                                       double *nodes, PetscBool *isAtSeam) {
  const PetscReal *largest, *periods;
  PetscBool isLocalized;
  PetscCall(DMGetPeriodicity(mesh, &largest, NULL, &periods));
  PetscCall(DMGetCoordinatesLocalizedLocal(mesh, &isLocalized));
  for (int d = 0; d < dim && periods && largest; ++d) {
    double top = nodes[d];
    for (int64_t i = 1; i < count; ++i)
      top = PetscMax(top, nodes[i * dim + d]);
    for (int64_t i = 0; i < count && periods[d] > 0; ++i) {
      const double gap = top - nodes[i * dim + d];
      /* PETSc folds the second of two cells back onto the first. */
      PetscCheck(gap > largest[d] || gap < periods[d] * (0.5 - 1e-9),
                 PETSC_COMM_SELF, PETSC_ERR_SUP,
                 "a cell spans half of period %d, so its coordinates do not "
                 "tell which half; have three cells across",
                 d);
      if (gap > largest[d] && !isLocalized) {
        nodes[i * dim + d] += periods[d];
        *isAtSeam = PETSC_TRUE;
      }
    }
  }
  return PETSC_SUCCESS;
}

/* A cell's nodes, [node][dim]. The second rule is for a cell that has
   coordinates of its own. */
static inline PetscErrorCode nekGetNodes(DM mesh, const nek_block *block,
                                         int dim, PetscInt cell,
                                         NekNodeRule rules[2], double *nodes) {
  const NekPolytope *polytope = NULL;
  const PetscScalar *array;
  PetscScalar *values = NULL;
  PetscBool isAtSeam;
  PetscInt count;
  const PetscReal *periods;
  DM dm;
  PetscFE fe;
  PetscCall(nekFindPolytope(mesh, cell, &polytope));
  PetscCall(
      DMPlexGetCellCoordinates(mesh, cell, &isAtSeam, &count, &array, &values));
  PetscCheck(count == block->n_nodes * dim, PETSC_COMM_SELF,
             PETSC_ERR_ARG_INCOMP,
             "cell %" PetscInt_FMT " has %d nodes, but the geometry of block "
             "`%s` has %d; give it the degree of the mesh's coordinates",
             cell, (int)count / dim, block->name, (int)block->n_nodes);
  NekNodeRule *rule = &rules[isAtSeam ? 1 : 0];
  PetscCall((isAtSeam ? DMGetCellCoordinateDM : DMGetCoordinateDM)(mesh, &dm));
  PetscCall(nekGetCoordinateFe(dm, polytope, &fe));
  PetscCall(DMGetPeriodicity(mesh, NULL, NULL, &periods));
  if (fe && !rule->isKnown)
    PetscCall(nekFindNodeRule(fe, block, isAtSeam && periods, dim, rule));
  if (fe && rule->basis)
    nekEvaluateNodes(rule->basis, values, nodes);
  else
    PetscCall(nekCopyVertices(mesh, block, dim, cell, polytope, values, nodes));
  PetscCall(DMPlexRestoreCellCoordinates(mesh, cell, &isAtSeam, &count, &array,
                                         &values));
  PetscCall(nekUnwrap(mesh, dim, block->n_nodes, nodes, &isAtSeam));
  /* PETSc puts such a cell's inner nodes between the domain's two ends. */
  PetscCheck(!isAtSeam || block->n_nodes == polytope->vertexCount,
             PETSC_COMM_SELF, PETSC_ERR_SUP,
             "cell %" PetscInt_FMT " is curved, and so cannot be at a periodic "
             "seam",
             cell);
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nekSetCoordinates(const nek_plex *plex,
                                               int64_t index) {
  const nek_block *block = &plex->module->blocks[index];
  const NekCells *cells = &plex->cells[index];
  const int dim = (int)plex->module->dim;
  const int64_t values = block->n_nodes * dim;
  NekNodeRule rules[2] = {{0, NULL}, {0, NULL}};
  double *nodes;
  PetscCall(PetscMalloc1(cells->count * values, &nodes));
  for (PetscInt e = 0; e < cells->count; ++e)
    PetscCall(nekGetNodes(plex->mesh, block, dim, cells->points[e], rules,
                          nodes + e * values));
  const int status = nek_set_block(plex->context, block->name, cells->count,
                                   nodes, cells->count * values);
  PetscCall(PetscFree(nodes));
  for (int i = 0; i < 2; ++i)
    PetscCall(PetscTabulationDestroy(&rules[i].basis));
  NEK_PETSC_CALL(status);
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nekHaveSameCoordinates(DM a, DM b, int *out) {
  Vec first[2], second[2];
  PetscCall(nekGetCoordinates(a, first));
  PetscCall(nekGetCoordinates(b, second));
  *out = !first[1] == !second[1];
  for (int i = 0; i < 2 && *out && first[i]; ++i) {
    const PetscScalar *x, *y;
    PetscInt size, otherSize;
    PetscCall(VecGetLocalSize(first[i], &size));
    PetscCall(VecGetLocalSize(second[i], &otherSize));
    PetscCall(VecGetArrayRead(first[i], &x));
    PetscCall(VecGetArrayRead(second[i], &y));
    *out =
        size == otherSize && (size == 0 || memcmp(x, y, size * sizeof *x) == 0);
    PetscCall(VecRestoreArrayRead(second[i], &y));
    PetscCall(VecRestoreArrayRead(first[i], &x));
  }
  return PETSC_SUCCESS;
}

/* A space's DM is a clone, which DMSetCoordinates can move without the mesh. */
static inline PetscErrorCode nekCheckClone(const nek_plex *plex, int64_t index,
                                           int hasMeshMoved) {
  NekSpace *space = &plex->spaces[index];
  NekStamp stamp;
  int isFine = 1;
  PetscCall(nekGetStamp(space->dm, &stamp));
  if (!hasMeshMoved && memcmp(&stamp, &space->stamp, sizeof stamp) != 0)
    PetscCall(nekHaveSameCoordinates(plex->mesh, space->dm, &isFine));
  PetscCheck(isFine, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "the DM of space `%s` has moved without the mesh; set the "
             "coordinates of the DM that nek_plex_create was given",
             plex->module->spaces[index]);
  space->stamp = stamp;
  return PETSC_SUCCESS;
}

/* Copies the coordinates if they have been set or written since the last copy.
   It sends no message, so that every application can afford it. */
static inline PetscErrorCode nekFollowMesh(const nek_plex *plex) {
  NekStamp stamp;
  PetscInt pointCount;
  PetscCall(nekGetStamp(plex->mesh, &stamp));
  const int hasMoved = memcmp(&stamp, plex->stamp, sizeof stamp) != 0;
  for (int64_t i = 0; i < plex->module->n_spaces; ++i)
    if (plex->spaces[i].dm)
      PetscCall(nekCheckClone(plex, i, hasMoved));
  if (!hasMoved)
    return PETSC_SUCCESS;
  PetscCall(DMPlexGetChart(plex->mesh, NULL, &pointCount));
  PetscCheck(pointCount == plex->pointCount, PETSC_COMM_SELF,
             PETSC_ERR_ARG_WRONGSTATE,
             "the mesh has other cells now; make a new plex");
  for (int64_t block = 0; block < plex->module->n_blocks; ++block)
    PetscCall(nekSetCoordinates(plex, block));
  *plex->stamp = stamp;
  return PETSC_SUCCESS;
}

static inline nek_context *nek_plex_context(const nek_plex *plex) {
  return nekFollowMesh(plex) == PETSC_SUCCESS ? plex->context : NULL;
}

#endif /* NEK_PETSC_COORDINATES_H */
