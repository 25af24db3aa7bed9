/* Part of nek_petsc.h: which faces are boundary, over all ranks, and their
   tags.

   The two sides of an isoperiodic seam, such as -dm_plex_shape zbox makes, are
   different points. Only a global section tells that they are one. */

#ifndef NEK_PETSC_FACES_H
#define NEK_PETSC_FACES_H

#include "cells.h"
#include "state.h"

static inline int nekHasFaceSet(const nek_module *module, int kind,
                                const char *tag) {
  for (int64_t i = 0; i < module->n_face_sets; ++i)
    if (module->face_sets[i].kind == kind &&
        (!tag || strcmp(module->face_sets[i].tag, tag) == 0))
      return 1;
  return 0;
}

/* A clone of the mesh that has one DoF at each point. */
static inline PetscErrorCode nekCreatePointDm(const nek_plex *plex, DM *out) {
  PetscSection section;
  PetscCall(
      PetscSectionCreate(PetscObjectComm((PetscObject)plex->mesh), &section));
  PetscCall(PetscSectionSetChart(section, 0, plex->pointCount));
  for (PetscInt point = 0; point < plex->pointCount; ++point)
    PetscCall(PetscSectionSetDof(section, point, 1));
  PetscCall(PetscSectionSetUp(section));
  PetscCall(DMClone(plex->mesh, out));
  PetscCall(DMSetLocalSection(*out, section));
  PetscCall(PetscSectionDestroy(&section));
  return PETSC_SUCCESS;
}

/* Adds 1 to `counts` at each face of each of this rank's own cells. */
static inline PetscErrorCode nekCountOwnSides(const nek_plex *plex,
                                              PetscInt *counts) {
  for (int64_t block = 0; block < plex->module->n_blocks; ++block) {
    const NekCells *cells = &plex->cells[block];
    for (PetscInt e = 0; e < cells->count - cells->ghostCount; ++e) {
      const PetscInt *faces;
      PetscInt count;
      PetscCall(DMPlexGetConeSize(plex->mesh, cells->points[e], &count));
      PetscCall(DMPlexGetCone(plex->mesh, cells->points[e], &faces));
      for (PetscInt f = 0; f < count; ++f)
        ++counts[faces[f]];
    }
  }
  return PETSC_SUCCESS;
}

/* Fills the plex's `numbers` and `sides`. */
static inline PetscErrorCode nekNumberPoints(nek_plex *plex, int *hasSeams) {
  DM dm;
  PetscSection global;
  PetscSF sf;
  PetscInt ownedCount, leafCount, *totals;
  PetscCall(nekCreatePointDm(plex, &dm));
  PetscCall(DMGetGlobalSection(dm, &global));
  for (PetscInt point = 0; point < plex->pointCount; ++point) {
    /* PETSc writes the offset k of a point that is not owned as -(k + 1). */
    PetscInt coded;
    PetscCall(PetscSectionGetOffset(global, point, &coded));
    plex->numbers[point] = coded < 0 ? -(coded + 1) : coded;
  }
  PetscCall(PetscSectionGetConstrainedStorageSize(global, &ownedCount));
  PetscCall(PetscCalloc1(ownedCount, &totals));
  PetscCall(DMGetSectionSF(dm, &sf));
  PetscCall(nekCountOwnSides(plex, plex->sides));
  PetscCall(nekReduce(sf, MPIU_INT, plex->sides, totals, MPI_SUM));
  PetscCall(nekBroadcast(sf, MPIU_INT, totals, plex->sides));
  PetscCall(PetscFree(totals));
  PetscCall(DMDestroy(&dm));

  PetscCall(DMGetPointSF(plex->mesh, &sf));
  PetscCall(PetscSFGetGraph(sf, NULL, &leafCount, NULL, NULL));
  const int own = ownedCount + PetscMax(leafCount, 0) < plex->pointCount;
  PetscCallMPI(MPI_Allreduce(&own, hasSeams, 1, MPI_INT, MPI_MAX,
                             PetscObjectComm((PetscObject)plex->mesh)));
  return PETSC_SUCCESS;
}

/* PETSc drops the seams when it refines a mesh or adds an overlap. Only the
   options then tell that the mesh was to be periodic. */
static inline PetscErrorCode nekCheckNoSeamIsLost(DM mesh) {
  const char *prefix;
  char shape[16] = "";
  PetscEnum ends[3];
  PetscInt count = 3;
  PetscBool isZbox, isSet;
  PetscCall(PetscObjectGetOptionsPrefix((PetscObject)mesh, &prefix));
  PetscCall(PetscOptionsGetString(NULL, prefix, "-dm_plex_shape", shape,
                                  sizeof shape, NULL));
  PetscCall(PetscStrcasecmp(shape, "zbox", &isZbox));
  if (!isZbox)
    return PETSC_SUCCESS;
  PetscCall(PetscOptionsGetEnumArray(NULL, prefix, "-dm_plex_box_bd",
                                     DMBoundaryTypes, ends, &count, &isSet));
  for (PetscInt d = 0; d < count && isSet; ++d)
    PetscCheck((DMBoundaryType)ends[d] != DM_BOUNDARY_PERIODIC, PETSC_COMM_SELF,
               PETSC_ERR_SUP,
               "the zbox has lost its periods, as PETSc drops them with an "
               "overlap or a refinement; use -dm_plex_shape box");
  return PETSC_SUCCESS;
}

/* The numbers of a point's vertices, in lattice order. */
static inline PetscErrorCode nekGetNumbers(const nek_plex *plex, PetscInt point,
                                           int64_t *numbers) {
  int count = 0;
  PetscCall(nekGetVertices(plex->mesh, point, numbers, &count));
  for (int i = 0; i < count; ++i)
    numbers[i] = plex->numbers[numbers[i]];
  return PETSC_SUCCESS;
}

/* libnek takes a face for boundary unless this rank has both its cells. */
static inline PetscErrorCode nekCheckNeighbours(const nek_plex *plex,
                                                int hasSeams) {
  PetscInt begin, end, count = 0, *open, *ownSides, lacking = -1;
  PetscCall(DMPlexGetHeightStratum(plex->mesh, 1, &begin, &end));
  PetscCall(PetscCalloc2(end - begin, &open, plex->pointCount, &ownSides));
  PetscCall(nekCountOwnSides(plex, ownSides));
  for (PetscInt face = begin; face < end; ++face) {
    PetscInt present;
    PetscCall(DMPlexGetSupportSize(plex->mesh, face, &present));
    if (present < plex->sides[face])
      open[count++] = plex->numbers[face];
    else
      ownSides[face] = 0;
  }
  /* A face whose other side is across a seam stands twice in `open`. */
  PetscCall(PetscSortInt(count, open));
  for (PetscInt face = begin; face < end && lacking < 0; ++face) {
    const PetscInt number = plex->numbers[face];
    PetscInt at;
    if (ownSides[face] == 0)
      continue;
    PetscCall(PetscFindInt(number, count, open, &at));
    if (!(at > 0 && open[at - 1] == number) &&
        !(at + 1 < count && open[at + 1] == number))
      lacking = face;
  }
  PetscCall(PetscFree2(open, ownSides));
  PetscCheck(lacking < 0, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
             "`ds` and `dS` need the cells on both sides of face %" PetscInt_FMT
             ", %s",
             lacking,
             hasSeams ? "but an isoperiodic mesh can have no overlap; use "
                        "-dm_plex_shape box"
                      : "so distribute the mesh with an overlap, as by "
                        "-dm_distribute_overlap 1");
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

/* Gives the context the label's faces, or only those on the boundary. */
static inline PetscErrorCode nekSetTag(nek_plex *plex, const char *tag,
                                       DMLabel label, PetscInt count,
                                       const PetscInt *values, int isBoundary) {
  const int64_t width = plex->module->dim == 3 ? 4 : plex->module->dim;
  PetscInt begin, end;
  int64_t *vertices, faces = 0;
  PetscCall(DMPlexGetHeightStratum(plex->mesh, 1, &begin, &end));
  PetscCall(PetscMalloc1((end - begin) * width, &vertices));
  for (PetscInt face = begin; face < end; ++face) {
    PetscBool isTagged;
    PetscCall(nekHasAnyValue(label, count, values, face, &isTagged));
    if (!isTagged || (isBoundary && plex->sides[face] > 1))
      continue;
    int64_t *row = vertices + width * faces++;
    row[width - 1] = -1;
    PetscCall(nekGetNumbers(plex, face, row));
  }
  const int status =
      nek_set_tag(plex->context, tag, faces, vertices, faces * width);
  PetscCall(PetscFree(vertices));
  NEK_PETSC_CALL(status);
  return PETSC_SUCCESS;
}

/* Refuses values that mark some points, but on no rank a boundary face. */
static inline PetscErrorCode nekCheckBoundaryTag(const nek_plex *plex,
                                                 const char *tag, DMLabel label,
                                                 PetscInt count,
                                                 const PetscInt *values) {
  enum { kNothing, kOtherPoints, kInteriorFaces, kBoundaryFaces };
  MPI_Comm comm = PetscObjectComm((PetscObject)plex->mesh);
  int own = kNothing, marked;
  for (PetscInt point = 0; point < plex->pointCount; ++point) {
    const PetscInt sides = plex->sides[point];
    PetscBool isTagged;
    PetscCall(nekHasAnyValue(label, count, values, point, &isTagged));
    if (isTagged)
      own = PetscMax(own, sides == 0   ? kOtherPoints
                          : sides == 1 ? kBoundaryFaces
                                       : kInteriorFaces);
  }
  PetscCallMPI(MPI_Allreduce(&own, &marked, 1, MPI_INT, MPI_MAX, comm));
  PetscCheck(marked == kNothing || marked == kBoundaryFaces, PETSC_COMM_SELF,
             PETSC_ERR_ARG_WRONG,
             "tag `%s` has %s, but `ds(%s)` integrates over the boundary", tag,
             marked == kInteriorFaces ? "only interior faces"
                                      : "points but no faces",
             tag);
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nek_plex_set_tag(nek_plex *plex, const char *tag,
                                              DMLabel label, PetscInt count,
                                              const PetscInt *values) {
  const int isBoundary = nekHasFaceSet(plex->module, NEK_FACES_TAGGED, tag);
  PetscCheck(label || count == 0, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL,
             "the label for tag `%s` is null", tag);
  if (isBoundary)
    PetscCall(nekCheckBoundaryTag(plex, tag, label, count, values));
  PetscCall(nekFailTogether(
      plex->mesh, nekSetTag(plex, tag, label, count, values, isBoundary)));
  return PETSC_SUCCESS;
}

#endif /* NEK_PETSC_FACES_H */
