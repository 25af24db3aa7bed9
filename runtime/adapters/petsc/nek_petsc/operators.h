/* Part of nek_petsc.h: operators on global vectors. */

#ifndef NEK_PETSC_OPERATORS_H
#define NEK_PETSC_OPERATORS_H

#include "coordinates.h"

/* An operator, with the spaces of its x and y, or of a matrix's columns and
   rows. Each is null if there is no such function. */
typedef struct {
  const nek_operator *descriptor;
  NekSpace *in, *out;
} NekOperator;

static inline PetscErrorCode nekGetSpaceOf(const nek_plex *plex,
                                           const nek_function *function,
                                           NekSpace **out) {
  const char *name = plex->module->spaces[function->space];
  *out = &plex->spaces[function->space];
  PetscCheck((*out)->dm, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "space `%s` has no DM", name);
  PetscCheck((*out)->components == function->n_components, PETSC_COMM_SELF,
             PETSC_ERR_ARG_INCOMP,
             "`%s` has %d components, but the DM of space `%s` has %d",
             function->name, (int)function->n_components, name,
             (int)(*out)->components);
  return PETSC_SUCCESS;
}

/* `results` has a bit for each nek_result that will do, which `what` says. */
static inline PetscErrorCode nekFindOperator(const nek_plex *plex,
                                             const char *name, unsigned results,
                                             const char *what,
                                             NekOperator *found) {
  const nek_module *module = plex->module;
  const nek_operator *op = NULL;
  for (int64_t i = 0; i < module->n_operators; ++i)
    if (strcmp(module->operators[i].name, name) == 0)
      op = &module->operators[i];
  PetscCheck(op, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "the module has no operator `%s`", name);
  PetscCheck(results >> op->result & 1, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "operator `%s` is not %s", name, what);
  const int isMatrix = op->result == NEK_RESULT_MATRIX;
  const int64_t inputs = isMatrix ? op->n_columns : op->n_inputs;
  PetscCheck(inputs <= 1 && op->n_outputs <= 1, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "operator `%s` has several trial or test functions; make them "
             "components of one, or blocks of a MatNest",
             name);
  found->descriptor = op;
  found->in = found->out = NULL;
  if (inputs == 1)
    PetscCall(nekGetSpaceOf(
        plex, &module->functions[isMatrix ? *op->columns : *op->inputs],
        &found->in));
  if (op->result != NEK_RESULT_NUMBER)
    PetscCall(
        nekGetSpaceOf(plex, &module->functions[*op->outputs], &found->out));
  /* Such a DoF is two entries of a local vector, so libnek cannot see that the
     matrix's entry between them is on the diagonal. */
  PetscCheck(op->result != NEK_RESULT_DIAGONAL || !plex->isCoupledAtSeams ||
                 found->out->isDiscontinuous,
             PETSC_COMM_SELF, PETSC_ERR_SUP,
             "on an isoperiodic mesh, the diagonal `%s` of a continuous space "
             "needs two cells across each period, and a module without `dS`",
             name);
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nekCheckVector(const char *name, const char *role,
                                            Vec vector, PetscInt expected) {
  PetscInt size;
  PetscCheck(vector, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL,
             "the %s of `%s` is null", role, name);
  PetscCall(VecGetLocalSize(vector, &size));
  PetscCheck(size == expected, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "the %s of `%s` has %" PetscInt_FMT
             " entries on this rank, not %" PetscInt_FMT,
             role, name, size, expected);
  return PETSC_SUCCESS;
}

/* Whether the operator is an interpolation or its adjoint. */
static inline int nekTakesMeans(const nek_module *module,
                                const nek_operator *op) {
  for (int64_t i = 0; i < op->n_parts; ++i) {
    const nek_kernel *kernels[] = {&op->parts[i].cpu.setup,
                                   &op->parts[i].cpu.apply};
    for (int k = 0; k < 2; ++k)
      for (int64_t s = 0; s < kernels[k]->n_slots; ++s) {
        const nek_slot *slot = &kernels[k]->slots[s];
        if (slot->kind == NEK_SLOT_FIELD &&
            module->functions[slot->index].role == NEK_SHARE)
          return 1;
      }
  }
  return 0;
}

/* Turns a mean over this rank's cells into its part of the mean over all. */
static inline void nekWeigh(const NekSpace *space, PetscScalar *values) {
  for (PetscInt i = 0; i < space->localSize; ++i)
    values[i] *= space->fractions[i];
}

/* This rank's part of y, from a global x. */
static inline PetscErrorCode
nekApplyLocally(nek_plex *plex, const NekOperator *op, Vec x, PetscScalar *y) {
  const nek_operator *descriptor = op->descriptor;
  const char *name = descriptor->name;
  const int takesMeans = nekTakesMeans(plex->module, descriptor);
  const NekSpace *in = op->in;
  int isAdjoint = 0;
  PetscCall(nekFollowMesh(plex));
  if (in) {
    const PetscScalar *roots;
    isAdjoint = plex->module->functions[*descriptor->inputs].role == NEK_TEST;
    PetscCall(nekCheckVector(name, "input", x, in->ownedSize));
    PetscCall(VecGetArrayRead(x, &roots));
    PetscCall(
        PetscSFBcastBegin(in->ghosts, MPIU_SCALAR, roots, in->x, MPI_REPLACE));
    PetscCall(nekBroadcast(in->own, MPIU_SCALAR, roots, in->x));
    if (takesMeans && isAdjoint)
      nekWeigh(in, in->x);
    const int status = nek_apply_begin(plex->context, name, in->x, y, 0);
    PetscCall(
        PetscSFBcastEnd(in->ghosts, MPIU_SCALAR, roots, in->x, MPI_REPLACE));
    PetscCall(VecRestoreArrayRead(x, &roots));
    NEK_PETSC_CALL(status);
    NEK_PETSC_CALL(nek_apply_end(plex->context, name));
  } else {
    NEK_PETSC_CALL(nek_apply(plex->context, name, NULL, y));
  }
  if (takesMeans && !isAdjoint)
    nekWeigh(op->out, y);
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nekApply(nek_plex *plex, const NekOperator *op,
                                      Vec x, Vec y) {
  const NekSpace *out = op->out;
  PetscScalar *roots;
  PetscCall(nekCheckVector(op->descriptor->name, "output", y, out->ownedSize));
  PetscCall(nekApplyLocally(plex, op, x, out->y));
  PetscCall(VecGetArrayWrite(y, &roots));
  PetscCall(PetscArrayzero(roots, out->ownedSize));
  PetscCall(nekReduce(out->own, MPIU_SCALAR, out->y, roots, MPIU_SUM));
  PetscCall(VecRestoreArrayWrite(y, &roots));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nek_plex_apply(nek_plex *plex, const char *name,
                                            Vec x, Vec y) {
  NekOperator op;
  PetscCall(nekFindOperator(
      plex, name, 1U << NEK_RESULT_FUNCTIONS | 1U << NEK_RESULT_DIAGONAL,
      "one that gives a vector", &op));
  PetscCall(nekApply(plex, &op, x, y));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nek_plex_integrate(nek_plex *plex,
                                                const char *name, Vec x,
                                                PetscScalar *value) {
  NekOperator op;
  PetscScalar part;
  PetscCall(
      nekFindOperator(plex, name, 1U << NEK_RESULT_NUMBER, "one number", &op));
  PetscCall(nekApplyLocally(plex, &op, x, &part));
  PetscCallMPI(MPI_Allreduce(&part, value, 1, MPIU_SCALAR, MPIU_SUM,
                             PetscObjectComm((PetscObject)plex->mesh)));
  return PETSC_SUCCESS;
}

static inline PetscErrorCode nek_plex_set_field(nek_plex *plex,
                                                const char *name, Vec local) {
  const PetscScalar *values;
  PetscInt size;
  PetscCall(VecGetLocalSize(local, &size));
  PetscCall(VecGetArrayRead(local, &values));
  const int status = nek_set_field(plex->context, name, values, size);
  PetscCall(VecRestoreArrayRead(local, &values));
  NEK_PETSC_CALL(status);
  return PETSC_SUCCESS;
}

/* A matrix of no type yet, between the DMs' global vectors. */
static inline PetscErrorCode nekCreateMatrix(const NekOperator *op, Mat *out) {
  const NekSpace *sides[] = {op->out, op->in};
  PetscInt blockSizes[2];
  for (int i = 0; i < 2; ++i) {
    Vec vector;
    PetscCall(DMCreateGlobalVector(sides[i]->dm, &vector));
    PetscCall(VecGetBlockSize(vector, &blockSizes[i]));
    PetscCall(VecDestroy(&vector));
  }
  PetscCall(MatCreate(PetscObjectComm((PetscObject)op->out->dm), out));
  PetscCall(MatSetSizes(*out, op->out->ownedSize, op->in->ownedSize,
                        PETSC_DETERMINE, PETSC_DETERMINE));
  PetscCall(MatSetBlockSizes(*out, blockSizes[0], blockSizes[1]));
  return PETSC_SUCCESS;
}

#endif /* NEK_PETSC_OPERATORS_H */
