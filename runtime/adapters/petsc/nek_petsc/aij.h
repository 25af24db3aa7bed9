/* Part of nek_petsc.h: a `matrix` operator as an assembled Mat. */

#ifndef NEK_PETSC_AIJ_H
#define NEK_PETSC_AIJ_H

#include "operators.h"

/* The global number of each local entry, which the caller frees. It is -1,
   which assembly ignores, where the entry is essential or only a ghost's. */
static inline PetscErrorCode nekGetGlobalNumbers(const NekSpace *space,
                                                 PetscInt **out) {
  PetscInt end, *owned;
  PetscCallMPI(MPI_Scan(&space->ownedSize, &end, 1, MPIU_INT, MPI_SUM,
                        PetscObjectComm((PetscObject)space->dm)));
  PetscCall(PetscMalloc1(space->ownedSize, &owned));
  PetscCall(PetscMalloc1(space->localSize, out));
  for (PetscInt i = 0; i < space->ownedSize; ++i)
    owned[i] = end - space->ownedSize + i;
  for (PetscInt i = 0; i < space->localSize; ++i)
    (*out)[i] = -1;
  PetscCall(nekBroadcast(space->own, MPIU_INT, owned, *out));
  PetscCall(PetscFree(owned));
  return PETSC_SUCCESS;
}

/* Makes the Mat take the values of this rank's sparse rows, in their order. */
static inline PetscErrorCode nekSetPattern(nek_plex *plex,
                                           const NekOperator *op,
                                           int64_t rowCount, int64_t count,
                                           Mat matrix) {
  int32_t *starts, *entries;
  PetscInt *rows, *columns, *rowNumbers, *columnNumbers;
  PetscCall(PetscMalloc4(rowCount + 1, &starts, count, &entries, count, &rows,
                         count, &columns));
  NEK_PETSC_CALL(nek_csr_pattern(plex->context, op->descriptor->name, starts,
                                 rowCount + 1, entries, count));
  PetscCall(nekGetGlobalNumbers(op->out, &rowNumbers));
  PetscCall(nekGetGlobalNumbers(op->in, &columnNumbers));
  for (int64_t row = 0; row < rowCount; ++row)
    for (int32_t k = starts[row]; k < starts[row + 1]; ++k) {
      rows[k] = rowNumbers[row];
      columns[k] = columnNumbers[entries[k]];
    }
  PetscCall(MatSetPreallocationCOO(matrix, count, rows, columns));
  /* So that MatZeroRows does not cost a new pattern at every assembly. */
  PetscCall(MatSetOption(matrix, MAT_KEEP_NONZERO_PATTERN, PETSC_TRUE));
  PetscCall(PetscFree(rowNumbers));
  PetscCall(PetscFree(columnNumbers));
  PetscCall(PetscFree4(starts, entries, rows, columns));
  return PETSC_SUCCESS;
}

/* Notes the Mat's pattern, and whether it differs from the last on any rank.
   Entries that come or go change its state. A Mat that PETSc has rebuilt in
   place, as MatAXPY may, has another ID. */
static inline PetscErrorCode nekNotePattern(NekMatrix *matrix, int *isNew) {
  const NekMatrix last = *matrix;
  PetscCall(PetscObjectGetId((PetscObject)matrix->mat, &matrix->id));
  PetscCall(MatGetNonzeroState(matrix->mat, &matrix->pattern));
  const int own = matrix->id != last.id || matrix->pattern != last.pattern;
  PetscCallMPI(MPI_Allreduce(&own, isNew, 1, MPI_INT, MPI_MAX,
                             PetscObjectComm((PetscObject)matrix->mat)));
  return PETSC_SUCCESS;
}

/* Gives the Mat these values, whatever the caller has done to it. */
static inline PetscErrorCode nekFill(nek_plex *plex, const NekOperator *op,
                                     int64_t rowCount, int64_t count,
                                     const PetscScalar *values,
                                     NekMatrix *matrix) {
  int isNew;
  if (!matrix->mat) {
    PetscCall(nekCreateMatrix(op, &matrix->mat));
    PetscCall(MatSetType(matrix->mat, MATAIJ));
  }
  PetscCall(nekNotePattern(matrix, &isNew));
  if (isNew)
    PetscCall(nekSetPattern(plex, op, rowCount, count, matrix->mat));
  PetscCall(MatSetValuesCOO(matrix->mat, values, INSERT_VALUES));
  PetscCall(nekNotePattern(matrix, &isNew));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nek_plex_assemble(nek_plex *plex, const char *name,
                                               Mat *out) {
  NekOperator op;
  int64_t rows, columns, count;
  PetscScalar *values;
  PetscCall(
      nekFindOperator(plex, name, 1U << NEK_RESULT_MATRIX, "a `matrix`", &op));
  PetscCall(nekFailTogether(plex->mesh, nekFollowMesh(plex)));
  NEK_PETSC_CALL(nek_csr_size(plex->context, name, &rows, &columns, &count));
  NekMatrix *matrix = &plex->matrices[op.descriptor - plex->module->operators];
  PetscCall(PetscMalloc1(count, &values));
  NEK_PETSC_CALL(nek_csr_values(plex->context, name, values, count));
  PetscCall(nekFill(plex, &op, rows, count, values, matrix));
  PetscCall(PetscFree(values));
  if (out)
    *out = matrix->mat;
  return PETSC_SUCCESS;
}

#endif /* NEK_PETSC_AIJ_H */
