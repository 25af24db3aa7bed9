/* Part of nek_petsc.h: what a plex holds, and how a space's values travel. */

#ifndef NEK_PETSC_STATE_H
#define NEK_PETSC_STATE_H

#include "nek.h"

#include <petsc/private/petscimpl.h> /* for PetscObjectStateGet */
#include <petscdmplex.h>
#include <petscsf.h>

/* This rank's cells of one block, in the context's order: the interior, those
   beside a ghost, and the ghosts. */
typedef struct {
  PetscInt *points;
  PetscInt count, ghostCount;
} NekCells;

/* Which vectors hold a DM's coordinates, and how often they have been written:
   those of the vertices, and those that cells have for themselves. */
typedef struct {
  PetscObjectId ids[2];
  PetscObjectState states[2];
} NekStamp;

/* An assembled operator, and what marks the pattern that the plex gave it. */
typedef struct {
  Mat mat;
  PetscObjectId id;
  PetscObjectState pattern;
} NekMatrix;

/* A space that has a DM. Arrays are laid out as its local vectors. */
typedef struct {
  DM dm;
  PetscInt components, localSize, ownedSize;
  /* From a global vector to the entries that this rank's own cells have, and to
     those that only ghosts have. Essential entries are in neither. */
  PetscSF own, ghosts;
  PetscScalar *x, *y;
  /* The fraction of the cells at each entry that are this rank's own. */
  PetscScalar *fractions;
  NekStamp stamp;
  int isDiscontinuous;
} NekSpace;

struct NekPlex {
  int references;
  DM mesh;
  const nek_module *module;
  nek_context *context;
  NekCells *cells;     /* by block */
  NekSpace *spaces;    /* by space */
  NekMatrix *matrices; /* by operator */
  NekStamp *stamp;     /* of the coordinates that the context has */
  /* By point, for vertices and faces: a number that is the same on all ranks
     and on both sides of a period, and the cells at a face on all ranks. */
  PetscInt pointCount, *numbers, *sides;
  /* Whether the cells on the two sides of an isoperiodic seam read each other's
   * DoFs. */
  int isCoupledAtSeams;
};

/* Fails on every rank if `status`, of a step without messages, is a failure on
   any. The others would else wait for that rank for ever. */
static inline PetscErrorCode nekFailTogether(DM mesh, PetscErrorCode status) {
  const int own = (int)status;
  int worst;
  PetscCallMPI(MPI_Allreduce(&own, &worst, 1, MPI_INT, MPI_MAX,
                             PetscObjectComm((PetscObject)mesh)));
  PetscCall(status);
  PetscCheck(worst == 0, PETSC_COMM_SELF, (PetscErrorCode)worst,
             "another rank has failed, and gives the reason");
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nekGetCoordinates(DM dm, Vec vectors[2]) {
  PetscCall(DMGetCoordinatesLocal(dm, &vectors[0]));
  PetscCall(DMGetCellCoordinatesLocal(dm, &vectors[1]));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nekGetStamp(DM dm, NekStamp *stamp) {
  Vec vectors[2];
  PetscCall(nekGetCoordinates(dm, vectors));
  PetscCall(PetscArrayzero(stamp, 1));
  for (int i = 0; i < 2; ++i)
    if (vectors[i]) {
      PetscCall(PetscObjectGetId((PetscObject)vectors[i], &stamp->ids[i]));
      PetscCall(
          PetscObjectStateGet((PetscObject)vectors[i], &stamp->states[i]));
    }
  return PETSC_SUCCESS;
}

/* From the leaves of the DM's section SF, those that own cells have or lack. */
static inline PetscErrorCode nekSelectLeaves(const NekSpace *space, int isOwn,
                                             PetscSF *out) {
  PetscSF all;
  PetscInt rootCount, leafCount, count = 0, *entries;
  const PetscInt *leaves;
  const PetscSFNode *roots;
  PetscSFNode *sources;
  PetscCall(DMGetSectionSF(space->dm, &all));
  PetscCall(PetscSFGetGraph(all, &rootCount, &leafCount, &leaves, &roots));
  PetscCall(PetscMalloc2(leafCount, &entries, leafCount, &sources));
  for (PetscInt i = 0; i < leafCount; ++i) {
    const PetscInt entry = leaves ? leaves[i] : i;
    if ((space->fractions[entry] != 0) == isOwn) {
      entries[count] = entry;
      sources[count++] = roots[i];
    }
  }
  PetscCall(PetscSFCreate(PetscObjectComm((PetscObject)all), out));
  PetscCall(PetscSFSetGraph(*out, rootCount, count, entries, PETSC_COPY_VALUES,
                            sources, PETSC_COPY_VALUES));
  PetscCall(PetscFree2(entries, sources));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nekBroadcast(PetscSF sf, MPI_Datatype type,
                                          const void *roots, void *leaves) {
  PetscCall(PetscSFBcastBegin(sf, type, roots, leaves, MPI_REPLACE));
  PetscCall(PetscSFBcastEnd(sf, type, roots, leaves, MPI_REPLACE));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nekReduce(PetscSF sf, MPI_Datatype type,
                                       const void *leaves, void *roots,
                                       MPI_Op operation) {
  PetscCall(PetscSFReduceBegin(sf, type, leaves, roots, operation));
  PetscCall(PetscSFReduceEnd(sf, type, leaves, roots, operation));
  return PETSC_SUCCESS;
}

/* The index of a space that has no DM yet. */
static inline PetscErrorCode nekFindFreeSpace(const nek_plex *plex,
                                              const char *name, int64_t *out) {
  for (*out = 0; *out < plex->module->n_spaces; ++*out)
    if (strcmp(plex->module->spaces[*out], name) == 0) {
      PetscCheck(!plex->spaces[*out].dm, PETSC_COMM_SELF,
                 PETSC_ERR_ARG_WRONGSTATE, "space `%s` has a DM already", name);
      return PETSC_SUCCESS;
    }
  SETERRQ(PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "the module has no space `%s`",
          name);
}

/* Adds to `counts` the number of this rank's own cells at each entry. */
static inline PetscErrorCode nekCountOwnCells(const nek_plex *plex, DM dm,
                                              PetscScalar *counts) {
  PetscSection section;
  PetscCall(DMGetLocalSection(dm, &section));
  for (int64_t block = 0; block < plex->module->n_blocks; ++block) {
    const NekCells *cells = &plex->cells[block];
    for (PetscInt e = 0; e < cells->count - cells->ghostCount; ++e) {
      PetscInt size, *closure = NULL;
      PetscCall(DMPlexGetTransitiveClosure(dm, cells->points[e], PETSC_TRUE,
                                           &size, &closure));
      for (PetscInt i = 0; i < 2 * size; i += 2) {
        PetscInt offset, dofs;
        PetscCall(PetscSectionGetOffset(section, closure[i], &offset));
        PetscCall(PetscSectionGetDof(section, closure[i], &dofs));
        for (PetscInt k = 0; k < dofs; ++k)
          ++counts[offset + k];
      }
      PetscCall(DMPlexRestoreTransitiveClosure(dm, cells->points[e], PETSC_TRUE,
                                               &size, &closure));
    }
  }
  return PETSC_SUCCESS;
}

/* Ties a space, whose maps are set, to its DM. */
static inline PetscErrorCode nekAttach(nek_plex *plex, int64_t index, DM dm,
                                       PetscInt components) {
  NekSpace *space = &plex->spaces[index];
  PetscSection local, global;
  PetscScalar *totals;
  NEK_PETSC_CALL(nek_set_ordering(plex->context, plex->module->spaces[index],
                                  NEK_INTERLACED));
  PetscCall(PetscObjectReference((PetscObject)dm));
  space->dm = dm;
  space->components = components;
  PetscCall(nekGetStamp(dm, &space->stamp));
  PetscCall(DMGetLocalSection(dm, &local));
  PetscCall(DMGetGlobalSection(dm, &global));
  PetscCall(PetscSectionGetStorageSize(local, &space->localSize));
  PetscCall(PetscSectionGetConstrainedStorageSize(global, &space->ownedSize));
  const PetscInt size = space->localSize;
  PetscCall(
      PetscCalloc3(size, &space->x, size, &space->y, size, &space->fractions));

  PetscCall(nekCountOwnCells(plex, dm, space->fractions));
  PetscCall(nekSelectLeaves(space, /*isOwn=*/1, &space->own));
  PetscCall(nekSelectLeaves(space, /*isOwn=*/0, &space->ghosts));
  PetscCall(PetscCalloc1(space->ownedSize, &totals));
  PetscCall(
      nekReduce(space->own, MPIU_SCALAR, space->fractions, totals, MPIU_SUM));
  PetscCall(nekBroadcast(space->own, MPIU_SCALAR, totals, space->y));
  for (PetscInt i = 0; i < size; ++i)
    space->fractions[i] /= PetscMax(space->y[i], 1);
  PetscCall(PetscFree(totals));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nek_plex_destroy(nek_plex **handle) {
  nek_plex *plex = *handle;
  *handle = NULL;
  if (!plex || --plex->references > 0)
    return PETSC_SUCCESS;
  for (int64_t i = 0; i < plex->module->n_operators; ++i)
    PetscCall(MatDestroy(&plex->matrices[i].mat));
  for (int64_t i = 0; i < plex->module->n_spaces; ++i) {
    NekSpace *space = &plex->spaces[i];
    PetscCall(PetscSFDestroy(&space->own));
    PetscCall(PetscSFDestroy(&space->ghosts));
    PetscCall(PetscFree3(space->x, space->y, space->fractions));
    PetscCall(DMDestroy(&space->dm));
  }
  for (int64_t i = 0; i < plex->module->n_blocks; ++i)
    PetscCall(PetscFree(plex->cells[i].points));
  nek_destroy(plex->context);
  PetscCall(DMDestroy(&plex->mesh));
  PetscCall(PetscFree2(plex->numbers, plex->sides));
  PetscCall(PetscFree4(plex->cells, plex->spaces, plex->matrices, plex->stamp));
  PetscCall(PetscFree(plex));
  return PETSC_SUCCESS;
}

#endif /* NEK_PETSC_STATE_H */
