/* Part of nek_petsc.h: a DM takes the DoFs of a space, on any mix of shapes.

   The DoFs inside an edge or a face are ordered by that point's own vertices,
   which every rank lists alike. So neighbours agree without a message. */

#ifndef NEK_PETSC_SECTIONS_H
#define NEK_PETSC_SECTIONS_H

#include "mesh.h"

/* Points get their DoFs as the cells first reach them, which keeps an element's
   close in memory. Each array has an entry for each point of the mesh. */
typedef struct {
  PetscInt pointCount, reachedCount, dofCount;
  PetscInt *order; /* the points that have been reached */
  PetscInt *starts, *sizes;
  PetscInt *layouts; /* those of nek_sharing */
} NekNumbering;

static inline PetscErrorCode nekStartNumbering(DM mesh,
                                               NekNumbering *numbering) {
  PetscInt count;
  PetscCall(DMPlexGetChart(mesh, NULL, &count));
  PetscCall(PetscArrayzero(numbering, 1));
  PetscCall(PetscCalloc4(count, &numbering->order, count, &numbering->starts,
                         count, &numbering->sizes, count, &numbering->layouts));
  numbering->pointCount = count;
  for (PetscInt point = 0; point < count; ++point)
    numbering->starts[point] = -1;
  return PETSC_SUCCESS;
}

/* Returns the point's first DoF. */
static inline PetscInt nekReach(NekNumbering *numbering, PetscInt point,
                                PetscInt size, PetscInt layout) {
  if (numbering->starts[point] < 0) {
    numbering->order[numbering->reachedCount++] = point;
    numbering->starts[point] = numbering->dofCount;
    numbering->sizes[point] = size;
    numbering->layouts[point] = layout;
    numbering->dofCount += size;
  }
  return numbering->starts[point];
}

/* The entity of nek_sharing, and its orientation, that lists a point's vertices
   as the point does. `corners` are those of the cell. */
static inline PetscErrorCode nekFindEntity(DM mesh, const nek_block *block,
                                           const int64_t *corners,
                                           PetscInt point, int64_t *entity,
                                           int *orientation) {
  const nek_cell *cell = &block->cell;
  int64_t vertices[kNekMaxVertices];
  int count;
  PetscCall(nekGetVertices(mesh, point, vertices, &count));
  for (*entity = 0; *entity < cell->n_vertices + cell->n_edges + block->n_faces;
       ++*entity) {
    const nek_face vertex = {1, {*entity}};
    const int64_t edge = *entity - cell->n_vertices;
    const nek_face *own = edge < 0 ? &vertex
                          : edge < cell->n_edges
                              ? &cell->edges[edge]
                              : &block->faces[edge - cell->n_edges];
    if (own->n_vertices != count)
      continue;
    for (int turn = 0; turn < NEK_ORIENTATIONS; ++turn) {
      int matches = nek_has_orientation(count, turn);
      for (int i = 0; i < count && matches; ++i)
        matches = corners[own->vertices[nek_oriented_vertex(count, turn, i)]] ==
                  vertices[i];
      *orientation = turn;
      if (matches)
        return PETSC_SUCCESS;
    }
  }
  SETERRQ(PETSC_COMM_SELF, PETSC_ERR_ARG_CORRUPT,
          "point %" PetscInt_FMT " is no edge or face of the `%s` above it",
          point, block->shape);
}

static inline PetscErrorCode nekCheckLayout(const NekNumbering *numbering,
                                            PetscInt point, PetscInt layout) {
  PetscCheck(numbering->layouts[point] == layout, PETSC_COMM_SELF,
             PETSC_ERR_ARG_INCOMP,
             "the space does not conform at point %" PetscInt_FMT
             ": degrees, nodes or collapsed vertices differ there",
             point);
  return PETSC_SUCCESS;
}

/* Fills one cell's part of a map and of its signs. */
static inline PetscErrorCode nekNumberCell(DM mesh, const nek_block *block,
                                           const nek_element *element,
                                           PetscInt cell,
                                           NekNumbering *numbering,
                                           int32_t *map, int8_t *signs) {
  const nek_sharing *sharing = &element->sharing;
  const int64_t entities =
      block->cell.n_vertices + block->cell.n_edges + block->n_faces;
  const int64_t sharedCount = sharing->starts[entities];
  int64_t corners[kNekMaxVertices];
  int cornerCount;
  PetscInt size, *closure = NULL;
  for (int64_t i = 0; i < element->n_dofs; ++i) {
    map[i] = -1;
    signs[i] = 1;
  }
  PetscCall(nekGetVertices(mesh, cell, corners, &cornerCount));
  PetscCall(
      DMPlexGetTransitiveClosure(mesh, cell, PETSC_TRUE, &size, &closure));
  for (PetscInt i = 2; i < 2 * size; i += 2) {
    int64_t entity = 0;
    int orientation = 0;
    PetscCall(
        nekFindEntity(mesh, block, corners, closure[i], &entity, &orientation));
    const int64_t first = orientation * sharedCount + sharing->starts[entity];
    const PetscInt count =
        (PetscInt)(sharing->starts[entity + 1] - sharing->starts[entity]);
    const PetscInt layout = sharing->layouts[orientation * entities + entity];
    const PetscInt start = nekReach(numbering, closure[i], count, layout);
    PetscCall(nekCheckLayout(numbering, closure[i], layout));
    for (PetscInt k = 0; k < count; ++k) {
      map[sharing->dofs[first + k]] = (int32_t)(start + k);
      if (sharing->signs)
        signs[sharing->dofs[first + k]] = sharing->signs[first + k];
    }
  }
  PetscCall(
      DMPlexRestoreTransitiveClosure(mesh, cell, PETSC_TRUE, &size, &closure));
  /* The rest are the cell's. A segment's ends stand twice in sharedCount. */
  PetscInt interior = 0;
  for (int64_t i = 0; i < element->n_dofs; ++i)
    interior += map[i] < 0;
  PetscInt next = nekReach(numbering, cell, interior, 0);
  for (int64_t i = 0; i < element->n_dofs; ++i)
    if (map[i] < 0)
      map[i] = (int32_t)next++;
  return PETSC_SUCCESS;
}

/* Compares the layouts of shared points with their owners'. */
static inline PetscErrorCode
nekCheckAcrossRanks(DM mesh, const NekNumbering *numbering) {
  PetscSF sf;
  PetscInt rootCount, *owners;
  PetscCall(DMGetPointSF(mesh, &sf));
  PetscCall(PetscSFGetGraph(sf, &rootCount, NULL, NULL, NULL));
  if (rootCount < 0)
    return PETSC_SUCCESS;
  PetscCall(PetscMalloc1(numbering->pointCount, &owners));
  PetscCall(PetscArraycpy(owners, numbering->layouts, numbering->pointCount));
  PetscCall(nekBroadcast(sf, MPIU_INT, numbering->layouts, owners));
  for (PetscInt point = 0; point < numbering->pointCount; ++point)
    PetscCall(nekCheckLayout(numbering, point, owners[point]));
  PetscCall(PetscFree(owners));
  return PETSC_SUCCESS;
}

/* Constrains all DoFs on the closure of the label's points with these values,
   and sets the section up. */
static inline PetscErrorCode nekConstrain(DM mesh, DMLabel label,
                                          PetscInt count,
                                          const PetscInt *values,
                                          PetscSection section) {
  DMLabel closed = NULL;
  PetscInt end, size, most = 0, *all;
  PetscCall(PetscSectionGetChart(section, NULL, &end));
  if (count > 0) {
    PetscCall(DMLabelDuplicate(label, &closed));
    PetscCall(DMPlexLabelComplete(mesh, closed));
  }
  for (PetscInt point = 0; point < end; ++point) {
    PetscBool isEssential;
    PetscCall(nekHasAnyValue(closed, count, values, point, &isEssential));
    PetscCall(PetscSectionGetDof(section, point, &size));
    if (isEssential && size > 0) {
      PetscCall(PetscSectionSetConstraintDof(section, point, size));
      most = PetscMax(most, size);
    }
  }
  PetscCall(DMLabelDestroy(&closed));
  PetscCall(PetscSectionSetUp(section));

  PetscCall(PetscMalloc1(most, &all));
  for (PetscInt i = 0; i < most; ++i)
    all[i] = i;
  for (PetscInt point = 0; point < end; ++point) {
    PetscCall(PetscSectionGetConstraintDof(section, point, &size));
    if (size > 0)
      PetscCall(PetscSectionSetConstraintIndices(section, point, all));
  }
  PetscCall(PetscFree(all));
  return PETSC_SUCCESS;
}

/* Makes the DM whose local vectors follow a numbering, and frees that. */
static inline PetscErrorCode
nekFinishNumbering(nek_plex *plex, int64_t space, NekNumbering *numbering,
                   PetscInt components, DMLabel essential, PetscInt count,
                   const PetscInt *values, DM *out) {
  PetscSection section;
  IS order;
  PetscCall(
      PetscSectionCreate(PetscObjectComm((PetscObject)plex->mesh), &section));
  PetscCall(PetscSectionSetChart(section, 0, numbering->pointCount));
  for (PetscInt point = 0; point < numbering->pointCount; ++point) {
    nekReach(numbering, point, 0, 0);
    PetscCall(PetscSectionSetDof(section, point,
                                 numbering->sizes[point] * components));
  }
  PetscCall(ISCreateGeneral(PETSC_COMM_SELF, numbering->pointCount,
                            numbering->order, PETSC_COPY_VALUES, &order));
  PetscCall(PetscSectionSetPermutation(section, order));
  PetscCall(ISDestroy(&order));
  PetscCall(PetscFree4(numbering->order, numbering->starts, numbering->sizes,
                       numbering->layouts));
  PetscCall(nekConstrain(plex->mesh, essential, count, values, section));

  PetscCall(DMClone(plex->mesh, out));
  PetscCall(DMSetLocalSection(*out, section));
  PetscCall(PetscSectionDestroy(&section));
  PetscCall(nekAttach(plex, space, *out, components));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode
nek_plex_create_continuous_dm(nek_plex *plex, const char *space,
                              PetscInt components, DMLabel essential,
                              PetscInt count, const PetscInt *values, DM *out) {
  const nek_module *module = plex->module;
  int64_t index, entryCount = 0;
  PetscCall(nekFindFreeSpace(plex, space, &index));
  PetscCheck(components > 0 && (essential || count == 0), PETSC_COMM_SELF,
             PETSC_ERR_ARG_WRONG,
             "space `%s` needs components, and a label for its values", space);
  for (int64_t b = 0; b < module->n_blocks; ++b) {
    const nek_element *element = &module->blocks[b].elements[index];
    const char *obstacle = element->sharing.obstacle;
    PetscCheck(element->sharing.starts || plex->cells[b].count == 0,
               PETSC_COMM_SELF, PETSC_ERR_SUP,
               "space `%s` cannot be continuous on block `%s`: %s", space,
               module->blocks[b].name,
               obstacle ? obstacle : "no operator uses it there");
    entryCount += plex->cells[b].count * element->n_dofs;
  }

  NekNumbering numbering;
  int32_t *maps;
  int8_t *signs;
  PetscCall(nekStartNumbering(plex->mesh, &numbering));
  PetscCall(PetscMalloc2(entryCount, &maps, entryCount, &signs));
  for (int64_t b = 0, first = 0; b < module->n_blocks; ++b) {
    const nek_element *element = &module->blocks[b].elements[index];
    for (PetscInt e = 0; e < plex->cells[b].count; ++e) {
      PetscCall(nekNumberCell(plex->mesh, &module->blocks[b], element,
                              plex->cells[b].points[e], &numbering,
                              maps + first, signs + first));
      first += element->n_dofs;
    }
  }
  PetscCall(nekCheckAcrossRanks(plex->mesh, &numbering));
  for (int64_t b = 0, first = 0; b < module->n_blocks; ++b) {
    const nek_block *block = &module->blocks[b];
    const int64_t size = plex->cells[b].count * block->elements[index].n_dofs;
    if (size == 0)
      continue;
    NEK_PETSC_CALL(nek_set_map(plex->context, block->name, space, maps + first,
                               size, numbering.dofCount));
    if (block->elements[index].sharing.signs)
      NEK_PETSC_CALL(nek_set_signs(plex->context, block->name, space,
                                   signs + first, size));
    first += size;
  }
  PetscCall(PetscFree2(maps, signs));
  PetscCall(nekFinishNumbering(plex, index, &numbering, components, essential,
                               count, values, out));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode
nek_plex_create_discontinuous_dm(nek_plex *plex, const char *space,
                                 PetscInt components, DM *out) {
  int64_t index;
  NekNumbering numbering;
  PetscCall(nekFindFreeSpace(plex, space, &index));
  PetscCheck(components > 0, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "space `%s` needs components", space);
  PetscCall(nekStartNumbering(plex->mesh, &numbering));
  for (int64_t b = 0; b < plex->module->n_blocks; ++b) {
    const nek_block *block = &plex->module->blocks[b];
    PetscCheck(block->interleave == 1, PETSC_COMM_SELF, PETSC_ERR_SUP,
               "a DM keeps a cell's DoFs together, so block `%s` needs "
               "`layout = elementwise`",
               block->name);
    for (PetscInt e = 0; e < plex->cells[b].count; ++e)
      nekReach(&numbering, plex->cells[b].points[e],
               (PetscInt)block->elements[index].n_dofs, 0);
  }
  plex->spaces[index].isDiscontinuous = 1;
  PetscCall(nekFinishNumbering(plex, index, &numbering, components, NULL, 0,
                               NULL, out));
  return PETSC_SUCCESS;
}

#endif /* NEK_PETSC_SECTIONS_H */
