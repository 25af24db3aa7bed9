/* Part of nek_petsc.h: a DMPlex's cells become blocks and ghosts. */

#ifndef NEK_PETSC_MESH_H
#define NEK_PETSC_MESH_H

#include "coordinates.h"
#include "faces.h"

#if defined(PETSC_USE_COMPLEX) || !defined(PETSC_USE_REAL_DOUBLE)
#error "nek_petsc.h needs a PETSc whose scalars are real doubles"
#endif

typedef enum { kNekInterior, kNekBesideGhost, kNekGhost } NekPlace;

static inline PetscErrorCode nekCheckMesh(DM mesh, const nek_module *module) {
  MPI_Comm comm = PetscObjectComm((PetscObject)mesh);
  PetscBool isPlex;
  PetscCall(PetscObjectTypeCompare((PetscObject)mesh, DMPLEX, &isPlex));
  PetscCheck(isPlex, comm, PETSC_ERR_ARG_WRONG, "the mesh is not a DMPlex");
  PetscCheck(module->value_bytes == sizeof(PetscScalar), comm, PETSC_ERR_SUP,
             "PETSc's vectors need a module with `--precision f64`");

  PetscInt dim, coordinateDim;
  PetscCall(DMGetDimension(mesh, &dim));
  PetscCall(DMGetCoordinateDim(mesh, &coordinateDim));
  PetscCheck(dim == module->dim && coordinateDim == dim, comm,
             PETSC_ERR_ARG_INCOMP,
             "the module has %d dimensions, but the mesh has %d, in a space "
             "of %d",
             (int)module->dim, (int)dim, (int)coordinateDim);

  DMPlexInterpolatedFlag interpolated;
  PetscCall(DMPlexIsInterpolatedCollective(mesh, &interpolated));
  PetscCheck(interpolated == DMPLEX_INTERPOLATED_FULL, comm, PETSC_ERR_SUP,
             "the mesh lacks faces or edges; call DMPlexInterpolate");
  PetscSection parents;
  PetscCall(DMPlexGetTree(mesh, &parents, NULL, NULL, NULL, NULL));
  PetscCheck(!parents, comm, PETSC_ERR_SUP, "the mesh has hanging nodes");
  return PETSC_SUCCESS;
}

/* `places` starts as kNekInterior for each of the mesh's cells. */
static inline PetscErrorCode nekFindPlaces(DM mesh, PetscInt cellCount,
                                           NekPlace *places) {
  PetscSF sf;
  PetscInt leafCount;
  const PetscInt *leaves;
  PetscCall(DMGetPointSF(mesh, &sf));
  PetscCall(PetscSFGetGraph(sf, NULL, &leafCount, &leaves, NULL));
  for (PetscInt i = 0; i < leafCount; ++i) {
    const PetscInt ghost = leaves ? leaves[i] : i, *faces, *sides;
    PetscInt faceCount, sideCount;
    if (ghost >= cellCount)
      continue;
    places[ghost] = kNekGhost;
    PetscCall(DMPlexGetConeSize(mesh, ghost, &faceCount));
    PetscCall(DMPlexGetCone(mesh, ghost, &faces));
    for (PetscInt f = 0; f < faceCount; ++f) {
      PetscCall(DMPlexGetSupportSize(mesh, faces[f], &sideCount));
      PetscCall(DMPlexGetSupport(mesh, faces[f], &sides));
      for (PetscInt s = 0; s < sideCount; ++s)
        if (places[sides[s]] == kNekInterior)
          places[sides[s]] = kNekBesideGhost;
    }
  }
  return PETSC_SUCCESS;
}

/* The first block of the cell's shape. A label of a block's name limits the
   block to the cells in it. */
static inline PetscErrorCode nekChooseBlock(const nek_plex *plex, PetscInt cell,
                                            int64_t *out) {
  const NekPolytope *polytope = NULL;
  PetscCall(nekFindPolytope(plex->mesh, cell, &polytope));
  for (*out = 0; *out < plex->module->n_blocks; ++*out) {
    const nek_block *block = &plex->module->blocks[*out];
    DMLabel label;
    PetscBool isIn = PETSC_TRUE;
    if (strcmp(block->shape, polytope->shape) != 0)
      continue;
    PetscCall(DMGetLabel(plex->mesh, block->name, &label));
    if (label) {
      PetscInt value, none;
      PetscCall(DMLabelGetValue(label, cell, &value));
      PetscCall(DMLabelGetDefaultValue(label, &none));
      isIn = (PetscBool)(value != none);
    }
    if (isIn)
      return PETSC_SUCCESS;
  }
  SETERRQ(PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
          "no block of the module takes cell %" PetscInt_FMT ", a `%s`", cell,
          polytope->shape);
}

static inline PetscErrorCode nekSortCells(nek_plex *plex) {
  PetscInt count;
  NekPlace *places;
  int64_t *blocks;
  PetscCall(DMPlexGetHeightStratum(plex->mesh, 0, NULL, &count));
  PetscCall(PetscCalloc2(count, &places, count, &blocks));
  PetscCall(nekFindPlaces(plex->mesh, count, places));
  for (PetscInt cell = 0; cell < count; ++cell) {
    PetscCall(nekChooseBlock(plex, cell, &blocks[cell]));
    ++plex->cells[blocks[cell]].count;
  }
  for (int64_t block = 0; block < plex->module->n_blocks; ++block) {
    NekCells *cells = &plex->cells[block];
    PetscCall(PetscMalloc1(cells->count, &cells->points));
    cells->count = 0;
  }
  for (int place = kNekInterior; place <= kNekGhost; ++place)
    for (PetscInt cell = 0; cell < count; ++cell)
      if ((int)places[cell] == place) {
        NekCells *cells = &plex->cells[blocks[cell]];
        cells->points[cells->count++] = cell;
        cells->ghostCount += place == kNekGhost;
      }
  PetscCall(PetscFree2(places, blocks));
  return PETSC_SUCCESS;
}

/* Sets `isOneCellWide` if a cell meets itself across a seam. */
static inline PetscErrorCode nekSetVertices(nek_plex *plex, int64_t index,
                                            int *isOneCellWide) {
  const nek_block *block = &plex->module->blocks[index];
  const NekCells *cells = &plex->cells[index];
  const int64_t corners = block->cell.n_vertices;
  int64_t *vertices;
  PetscCall(PetscCalloc1(cells->count * corners, &vertices));
  for (PetscInt e = 0; e < cells->count; ++e) {
    int64_t *own = vertices + e * corners;
    PetscCall(nekGetNumbers(plex, cells->points[e], own));
    for (int64_t i = 1; i < corners; ++i)
      for (int64_t j = 0; j < i; ++j)
        *isOneCellWide |= own[i] == own[j];
  }
  NEK_PETSC_CALL(nek_set_vertices(plex->context, block->name, vertices,
                                  cells->count * corners));
  NEK_PETSC_CALL(nek_set_ghosts(plex->context, block->name, cells->ghostCount));
  PetscCall(PetscFree(vertices));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nekCreateContext(nek_plex *plex, int hasSeams) {
  const nek_module *module = plex->module;
  const int hasFluxes = nekHasFaceSet(module, NEK_FACES_INTERIOR, NULL);
  if (!hasSeams)
    PetscCall(nekCheckNoSeamIsLost(plex->mesh));
  if (hasFluxes || nekHasFaceSet(module, NEK_FACES_BOUNDARY, NULL))
    PetscCall(nekCheckNeighbours(plex, hasSeams));
  NEK_PETSC_CALL(nek_create(module, "cpu", &plex->context));
  PetscCall(nekFollowMesh(plex));
  plex->isCoupledAtSeams = hasSeams && hasFluxes;
  for (int64_t block = 0; block < module->n_blocks; ++block)
    PetscCall(nekSetVertices(plex, block, &plex->isCoupledAtSeams));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nekReadMesh(nek_plex *plex) {
  int hasSeams = 0;
  PetscCall(nekFailTogether(plex->mesh, nekSortCells(plex)));
  PetscCall(nekNumberPoints(plex, &hasSeams));
  PetscCall(nekFailTogether(plex->mesh, nekCreateContext(plex, hasSeams)));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &plex->isCoupledAtSeams, 1, MPI_INT,
                             MPI_MAX,
                             PetscObjectComm((PetscObject)plex->mesh)));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nek_plex_create(DM mesh, const nek_module *module,
                                             nek_plex **out) {
  nek_plex *plex;
  *out = NULL;
  PetscCall(nekCheckMesh(mesh, module));
  PetscCall(DMGetCoordinatesLocalSetUp(mesh));
  PetscCall(DMGetCellCoordinatesLocalSetUp(mesh));
  PetscCall(PetscNew(&plex));
  PetscCall(DMPlexGetChart(mesh, NULL, &plex->pointCount));
  PetscCall(PetscCalloc4(module->n_blocks, &plex->cells, module->n_spaces,
                         &plex->spaces, module->n_operators, &plex->matrices, 1,
                         &plex->stamp));
  PetscCall(PetscCalloc2(plex->pointCount, &plex->numbers, plex->pointCount,
                         &plex->sides));
  PetscCall(PetscObjectReference((PetscObject)mesh));
  plex->references = 1;
  plex->mesh = mesh;
  plex->module = module;
  plex->stamp->states[0] = -1; /* which no vector has */
  const PetscErrorCode status = nekReadMesh(plex);
  if (status != PETSC_SUCCESS)
    PetscCall(nek_plex_destroy(&plex));
  PetscCall(status);
  *out = plex;
  return PETSC_SUCCESS;
}

#endif /* NEK_PETSC_MESH_H */
