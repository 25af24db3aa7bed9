/* Part of nek_petsc.h: a space takes the numbering of a DM with a PetscFE. */

#ifndef NEK_PETSC_PETSCFE_H
#define NEK_PETSC_PETSCFE_H

#include "cells.h"
#include "state.h"

#include <petscfe.h>

/* Where a functional that evaluates one component at one of these nodes stands
   in [node][component]; -1 for any other. `nodes` is [dim][node]. */
static inline PetscErrorCode nekPlaceFunctional(PetscQuadrature functional,
                                                const double *nodes,
                                                int64_t count, int64_t *out) {
  PetscInt dim, components, points, component = -1, nonzeros = 0;
  const PetscReal *point, *weights;
  *out = -1;
  PetscCall(PetscQuadratureGetData(functional, &dim, &components, &points,
                                   &point, &weights));
  for (PetscInt c = 0; c < components * points; ++c) {
    nonzeros += fabs(weights[c]) > 1e-12;
    component = fabs(weights[c] - 1) < 1e-12 ? c : component;
  }
  if (points != 1 || nonzeros != 1 || component < 0)
    return PETSC_SUCCESS;
  for (int64_t node = 0; node < count; ++node) {
    double distance = 0;
    for (PetscInt d = 0; d < dim; ++d)
      distance += fabs(nodes[d * count + node] - point[d]);
    if (distance < 1e-12)
      *out = node * components + component;
  }
  return PETSC_SUCCESS;
}

/* For each [local dof][component] of a space on a block, its place in PETSc's
   closure of a cell. */
static inline PetscErrorCode
nekMatchNodes(const nek_module *module, const nek_block *block, int64_t space,
              PetscFE fe, PetscInt components, PetscInt *places) {
  const nek_element *element = &block->elements[space];
  PetscDualSpace dual;
  PetscInt size;
  PetscCall(PetscFEGetDualSpace(fe, &dual));
  PetscCall(PetscDualSpaceGetDimension(dual, &size));
  PetscCheck(element->nodes.function && size == element->n_dofs * components,
             PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
             "space `%s` must be `lagrange`, with the PetscFE's degree, on "
             "block `%s`",
             module->spaces[space], block->name);

  double *reference, *nodes;
  PetscCall(nekGetReferenceNodes(block, (int)module->dim, &reference));
  PetscCall(PetscMalloc1(element->n_dofs * module->dim, &nodes));
  PetscCall(
      nekRunOnElement(&element->nodes, reference, nodes, element->n_dofs));
  for (PetscInt i = 0; i < size; ++i) {
    PetscQuadrature functional;
    int64_t place;
    PetscCall(PetscDualSpaceGetFunctional(dual, i, &functional));
    PetscCall(nekPlaceFunctional(functional, nodes, element->n_dofs, &place));
    PetscCheck(place >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
               "the PetscFE's DoFs are not values at the nodes of space `%s` "
               "on block `%s`; choose `nodes = equispaced` and "
               "-petscdualspace_lagrange_node_type equispaced",
               module->spaces[space], block->name);
    places[place] = i;
  }
  PetscCall(PetscFree(nodes));
  PetscCall(PetscFree(reference));
  return PETSC_SUCCESS;
}

/* One cell's part of a map. */
static inline PetscErrorCode nekMapClosure(DM dm, PetscInt cell, int64_t dofs,
                                           PetscInt components,
                                           const PetscInt *places,
                                           int32_t *map) {
  const NekPolytope *polytope = NULL;
  PetscSection section;
  PetscInt size, *indices;
  PetscCall(nekFindPolytope(dm, cell, &polytope));
  PetscCall(DMGetLocalSection(dm, &section));
  PetscCall(DMPlexGetClosureIndices(dm, section, section, cell, PETSC_FALSE,
                                    &size, &indices, NULL, NULL));
  PetscCheck(polytope->sharesCoordinates && size == dofs * components,
             PETSC_COMM_SELF, PETSC_ERR_SUP,
             "the PetscFE does not serve cell %" PetscInt_FMT
             "; use nek_plex_create_continuous_dm",
             cell);
  for (PetscInt i = 0; i < size; ++i) {
    /* PETSc writes an essential index k as -(k + 1). */
    const PetscInt coded = indices[places[i]];
    const PetscInt index = coded < 0 ? -(coded + 1) : coded;
    if (i % components == 0)
      map[i / components] = (int32_t)(index / components);
    PetscCheck(index == map[i / components] * components + i % components,
               PETSC_COMM_SELF, PETSC_ERR_SUP,
               "the DM does not keep a node's components together");
  }
  PetscCall(DMPlexRestoreClosureIndices(dm, section, section, cell, PETSC_FALSE,
                                        &size, &indices, NULL, NULL));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nekGetOnlyFe(const nek_plex *plex, DM dm,
                                          PetscFE *out) {
  MPI_Comm comm = PetscObjectComm((PetscObject)dm);
  PetscInt fields;
  PetscObject field = NULL;
  PetscClassId id = 0;
  PetscBool isSameMesh, isRotated;
  PetscCall(DMGetNumFields(dm, &fields));
  if (fields == 1) {
    PetscCall(DMGetField(dm, 0, NULL, &field));
    PetscCall(PetscObjectGetClassId(field, &id));
  }
  PetscCheck(field && id == PETSCFE_CLASSID, comm, PETSC_ERR_ARG_WRONG,
             "the DM needs exactly one field, a PetscFE; DMCreateSubDM gives "
             "one of several");
  PetscCall(DMPlexEqual(plex->mesh, dm, &isSameMesh));
  PetscCheck(isSameMesh, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
             "the DM is on another mesh");
  PetscCall(DMHasBasisTransform(dm, &isRotated));
  PetscCheck(!isRotated, comm, PETSC_ERR_SUP, "the DM has a basis transform");
  *out = (PetscFE)field;
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nek_plex_set_dm(nek_plex *plex, const char *space,
                                             DM dm) {
  int64_t index;
  PetscFE fe = NULL;
  PetscSection section;
  PetscInt components, size;
  PetscCall(nekFindFreeSpace(plex, space, &index));
  PetscCall(nekGetOnlyFe(plex, dm, &fe));
  PetscCall(PetscFEGetNumComponents(fe, &components));
  PetscCall(DMGetLocalSection(dm, &section));
  PetscCall(PetscSectionGetStorageSize(section, &size));

  for (int64_t b = 0; b < plex->module->n_blocks; ++b) {
    const nek_block *block = &plex->module->blocks[b];
    const NekCells *cells = &plex->cells[b];
    const int64_t dofs = block->elements[index].n_dofs;
    PetscInt *places;
    int32_t *map;
    if (cells->count == 0)
      continue;
    PetscCall(
        PetscCalloc2(dofs * components, &places, cells->count * dofs, &map));
    PetscCall(
        nekMatchNodes(plex->module, block, index, fe, components, places));
    for (PetscInt e = 0; e < cells->count; ++e)
      PetscCall(nekMapClosure(dm, cells->points[e], dofs, components, places,
                              map + e * dofs));
    NEK_PETSC_CALL(nek_set_map(plex->context, block->name, space, map,
                               cells->count * dofs, size / components));
    PetscCall(PetscFree2(places, map));
  }
  PetscCall(nekAttach(plex, index, dm, components));
  return PETSC_SUCCESS;
}

#endif /* NEK_PETSC_PETSCFE_H */
