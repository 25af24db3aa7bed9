/* Part of nek_petsc.h: a DMPlex's cells become blocks, ghosts and tags. */

#ifndef NEK_PETSC_MESH_H
#define NEK_PETSC_MESH_H

#include "cells.h"
#include "state.h"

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

  PetscInt dim, coordinateDim, overlap;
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

  /* Without ghosts, the faces between ranks would count as boundary. */
  PetscMPIInt ranks;
  PetscCallMPI(MPI_Comm_size(comm, &ranks));
  PetscCall(DMPlexGetOverlap(mesh, &overlap));
  PetscCheck(module->n_face_sets == 0 || ranks == 1 || overlap > 0, comm,
             PETSC_ERR_ARG_INCOMP,
             "integrals over faces need a mesh that is distributed with an "
             "overlap, as by -dm_distribute_overlap 1");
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

/* A cell's nodes, [node][dim]. `reference` starts as null, and is filled at the
   block's first curved cell. */
static inline PetscErrorCode nekGetNodes(DM mesh, const nek_block *block,
                                         int dim, PetscInt cell,
                                         double **reference, double *nodes) {
  const NekPolytope *polytope = NULL;
  const PetscScalar *array;
  PetscScalar *values = NULL;
  PetscBool isLocalized;
  PetscInt count;
  PetscCall(nekFindPolytope(mesh, cell, &polytope));
  PetscCall(DMPlexGetCellCoordinates(mesh, cell, &isLocalized, &count, &array,
                                     &values));
  PetscCheck(count == block->n_nodes * dim, PETSC_COMM_SELF,
             PETSC_ERR_ARG_INCOMP,
             "cell %" PetscInt_FMT " has %d nodes, but the geometry of block "
             "`%s` has %d; give it the degree of the mesh's coordinates",
             cell, (int)count / dim, block->name, (int)block->n_nodes);
  if (block->n_nodes == polytope->vertexCount) {
    for (int64_t v = 0; v < block->n_nodes; ++v) {
      PetscCheck(block->cell.vertex_nodes[v] == v, PETSC_COMM_SELF,
                 PETSC_ERR_SUP, "block `%s` needs `affine` or `lagrange(1)`",
                 block->name);
      for (int d = 0; d < dim; ++d)
        nodes[v * dim + d] = values[polytope->lattice[v] * dim + d];
    }
  } else {
    PetscCheck(polytope->sharesCoordinates && !isLocalized, PETSC_COMM_SELF,
               PETSC_ERR_SUP,
               "cell %" PetscInt_FMT " is curved, and so can be neither a "
               "prism or pyramid nor at a periodic seam",
               cell);
    if (!*reference)
      PetscCall(nekGetReferenceNodes(block, dim, reference));
    PetscCall(DMPlexReferenceToCoordinates(mesh, cell, (PetscInt)block->n_nodes,
                                           *reference, nodes));
  }
  PetscCall(DMPlexRestoreCellCoordinates(mesh, cell, &isLocalized, &count,
                                         &array, &values));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nekSetBlock(nek_plex *plex, int64_t index) {
  const nek_block *block = &plex->module->blocks[index];
  const NekCells *cells = &plex->cells[index];
  const int dim = (int)plex->module->dim;
  const int64_t values = block->n_nodes * dim, corners = block->cell.n_vertices;
  double *nodes, *reference = NULL;
  int64_t *vertices;
  PetscCall(PetscMalloc2(cells->count * values, &nodes, cells->count * corners,
                         &vertices));
  for (PetscInt e = 0; e < cells->count; ++e) {
    int count;
    PetscCall(nekGetVertices(plex->mesh, cells->points[e],
                             vertices + e * corners, &count));
    PetscCall(nekGetNodes(plex->mesh, block, dim, cells->points[e], &reference,
                          nodes + e * values));
  }
  /* The context is this rank's alone, so local point numbers serve. */
  NEK_PETSC_CALL(nek_set_block(plex->context, block->name, cells->count, nodes,
                               cells->count * values));
  NEK_PETSC_CALL(nek_set_vertices(plex->context, block->name, vertices,
                                  cells->count * corners));
  NEK_PETSC_CALL(nek_set_ghosts(plex->context, block->name, cells->ghostCount));
  PetscCall(PetscFree(reference));
  PetscCall(PetscFree2(nodes, vertices));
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
  PetscCall(PetscCalloc3(module->n_blocks, &plex->cells, module->n_spaces,
                         &plex->spaces, module->n_operators, &plex->matrices));
  PetscCall(PetscObjectReference((PetscObject)mesh));
  plex->references = 1;
  plex->mesh = mesh;
  plex->module = module;
  NEK_PETSC_CALL(nek_create(module, "cpu", &plex->context));
  PetscCall(nekSortCells(plex));
  for (int64_t block = 0; block < module->n_blocks; ++block)
    PetscCall(nekSetBlock(plex, block));
  *out = plex;
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nekHasAnyValue(DMLabel label, PetscInt count,
                                            const PetscInt *values,
                                            PetscInt point, PetscBool *out) {
  *out = PETSC_FALSE;
  for (PetscInt i = 0; i < count && !*out; ++i)
    PetscCall(DMLabelStratumHasPoint(label, values[i], point, out));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nek_plex_set_tag(nek_plex *plex, const char *tag,
                                              DMLabel label, PetscInt count,
                                              const PetscInt *values) {
  const int64_t width = plex->module->dim == 3 ? 4 : plex->module->dim;
  PetscInt begin, end;
  int64_t *vertices, faces = 0;
  PetscCheck(label || count == 0, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL,
             "the label for tag `%s` is null", tag);
  PetscCall(DMPlexGetHeightStratum(plex->mesh, 1, &begin, &end));
  PetscCall(PetscMalloc1((end - begin) * width, &vertices));
  for (PetscInt face = begin; face < end; ++face) {
    PetscBool isTagged;
    int size;
    PetscCall(nekHasAnyValue(label, count, values, face, &isTagged));
    if (!isTagged)
      continue;
    int64_t *row = vertices + width * faces++;
    row[width - 1] = -1;
    PetscCall(nekGetVertices(plex->mesh, face, row, &size));
  }
  NEK_PETSC_CALL(
      nek_set_tag(plex->context, tag, faces, vertices, faces * width));
  PetscCall(PetscFree(vertices));
  return PETSC_SUCCESS;
}

#endif /* NEK_PETSC_MESH_H */
