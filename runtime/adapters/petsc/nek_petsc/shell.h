/* Part of nek_petsc.h: an operator as a MatShell. */

#ifndef NEK_PETSC_SHELL_H
#define NEK_PETSC_SHELL_H

#include "operators.h"

#if PETSC_VERSION_LT(3, 24, 0)
typedef void (*NekMatOperation)(void);
#else
typedef PetscErrorCodeFn *NekMatOperation;
#endif

/* Each Mat has its own, with a reference to the plex. PETSc keeps the shifts,
   scalings and sums, and drops them when the Mat is assembled. */
typedef struct {
  nek_plex *plex;
  NekOperator action, adjoint, diagonal;
  int isZero; /* from MatZeroEntries to the next assembly */
} NekShell;

static inline PetscErrorCode
nekApplyShell(const NekShell *shell, const NekOperator *op, Vec x, Vec y) {
  return shell->isZero ? VecZeroEntries(y) : nekApply(shell->plex, op, x, y);
}

static inline PetscErrorCode nekShellMult(Mat matrix, Vec x, Vec y) {
  NekShell *shell;
  PetscCall(MatShellGetContext(matrix, (void *)&shell));
  return nekApplyShell(shell, &shell->action, x, y);
}

static inline PetscErrorCode nekShellMultTranspose(Mat matrix, Vec x, Vec y) {
  NekShell *shell;
  PetscCall(MatShellGetContext(matrix, (void *)&shell));
  return nekApplyShell(shell, &shell->adjoint, x, y);
}

static inline PetscErrorCode nekShellGetDiagonal(Mat matrix, Vec y) {
  NekShell *shell;
  PetscCall(MatShellGetContext(matrix, (void *)&shell));
  return nekApplyShell(shell, &shell->diagonal, NULL, y);
}

static inline PetscErrorCode nekShellAssemble(Mat matrix,
                                              MatAssemblyType type) {
  NekShell *shell;
  PetscCall(MatShellGetContext(matrix, (void *)&shell));
  if (type == MAT_FINAL_ASSEMBLY)
    shell->isZero = 0;
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nekShellZeroEntries(Mat matrix) {
  NekShell *shell;
  PetscCall(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatShellGetContext(matrix, (void *)&shell));
  shell->isZero = 1;
  return PETSC_SUCCESS;
}

/* From 3.23 on PETSc passes the context's address, whose type changed again. */
static inline PetscErrorCode nekShellDestroy(void *context) {
#if PETSC_VERSION_LT(3, 23, 0)
  NekShell *shell = (NekShell *)context;
#else
  NekShell *shell = *(NekShell **)context;
#endif
  PetscCall(nek_plex_destroy(&shell->plex));
  PetscCall(PetscFree(shell));
  return PETSC_SUCCESS;
}

/* Gives the Mat a copy, and frees the one that it had. */
static inline PetscErrorCode nekSetShell(Mat matrix, const NekShell *original) {
  NekShell *shell;
  PetscCall(PetscNew(&shell));
  *shell = *original;
  ++shell->plex->references;
  PetscCall(MatShellSetContext(matrix, shell));
#if PETSC_VERSION_LT(3, 23, 0)
  PetscCall(MatShellSetContextDestroy(matrix, nekShellDestroy));
#else
  PetscCall(
      MatShellSetContextDestroy(matrix, (PetscCtxDestroyFn *)nekShellDestroy));
#endif
  return PETSC_SUCCESS;
}

/* PETSc copies all else. */
static inline PetscErrorCode nekShellCopy(Mat from, Mat to,
                                          MatStructure structure) {
  NekShell *shell;
  (void)structure;
  PetscCall(MatShellGetContext(from, (void *)&shell));
  return nekSetShell(to, shell);
}

static inline PetscErrorCode nekCreateShell(const NekShell *shell, Mat *out);

static inline PetscErrorCode
nekShellDuplicate(Mat matrix, MatDuplicateOption option, Mat *out) {
  NekShell *shell;
  PetscCall(MatShellGetContext(matrix, (void *)&shell));
  PetscCall(nekCreateShell(shell, out));
  return option == MAT_COPY_VALUES ? MatCopy(matrix, *out, SAME_NONZERO_PATTERN)
                                   : MatZeroEntries(*out);
}

static inline PetscErrorCode nekCreateShell(const NekShell *shell, Mat *out) {
  const struct {
    MatOperation name;
    int isPresent;
    NekMatOperation function;
  } operations[] = {
      {MATOP_MULT, 1, (NekMatOperation)nekShellMult},
      {MATOP_MULT_TRANSPOSE, shell->adjoint.descriptor != NULL,
       (NekMatOperation)nekShellMultTranspose},
      {MATOP_GET_DIAGONAL, shell->diagonal.descriptor != NULL,
       (NekMatOperation)nekShellGetDiagonal},
      {MATOP_ASSEMBLY_BEGIN, 1, (NekMatOperation)nekShellAssemble},
      {MATOP_ZERO_ENTRIES, 1, (NekMatOperation)nekShellZeroEntries},
      {MATOP_COPY, 1, (NekMatOperation)nekShellCopy},
      {MATOP_DUPLICATE, 1, (NekMatOperation)nekShellDuplicate}};
  PetscCall(nekCreateMatrix(&shell->action, out));
  PetscCall(MatSetType(*out, MATSHELL));
  PetscCall(nekSetShell(*out, shell));
  for (size_t i = 0; i < sizeof operations / sizeof *operations; ++i)
    if (operations[i].isPresent)
      PetscCall(MatShellSetOperation(*out, operations[i].name,
                                     operations[i].function));
  PetscCall(MatSetUp(*out));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nekFindLinear(const nek_plex *plex,
                                           const char *name, NekOperator *op) {
  PetscCall(
      nekFindOperator(plex, name, 1U << NEK_RESULT_FUNCTIONS, "linear", op));
  PetscCheck(op->descriptor->is_linear, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "operator `%s` is not linear", name);
  return PETSC_SUCCESS;
}

static inline PetscErrorCode
nek_plex_create_shell(nek_plex *plex, const char *name, const char *adjoint,
                      const char *diagonal, Mat *out) {
  NekShell found;
  PetscCall(PetscArrayzero(&found, 1));
  PetscCall(nekFindLinear(plex, name, &found.action));
  const NekOperator *action = &found.action;
  if (adjoint) {
    PetscCall(nekFindLinear(plex, adjoint, &found.adjoint));
    PetscCheck(found.adjoint.in == action->out &&
                   found.adjoint.out == action->in,
               PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
               "`%s` lacks the spaces of the adjoint of `%s`", adjoint, name);
  }
  if (diagonal) {
    PetscCall(nekFindOperator(plex, diagonal, 1U << NEK_RESULT_DIAGONAL,
                              "a `diagonal`", &found.diagonal));
    PetscCheck(found.diagonal.out == action->out && action->in == action->out,
               PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
               "`%s` lacks the space of the diagonal of `%s`", diagonal, name);
  }
  found.plex = plex;
  PetscCall(nekCreateShell(&found, out));
  return PETSC_SUCCESS;
}

#endif /* NEK_PETSC_SHELL_H */
