/* What PETSc and its users do to a Mat and a mesh once the adapter has them.
   Each error is against an AIJ of compare.nek's form that stays as it was. */

#include "common.h"

#include <petscts.h>

typedef struct {
  DM mesh, dm;
  const nek_module *module;
  nek_plex *plex;
  Mat shell, reference;
  Vec x;
} Problem;

static PetscErrorCode createProblem(DM mesh, const nek_module *module,
                                    Problem *p) {
  Mat aij;
  p->mesh = mesh;
  p->module = module;
  PetscCall(nek_plex_create(mesh, module, &p->plex));
  PetscCall(
      nek_plex_create_continuous_dm(p->plex, "V", 1, NULL, 0, NULL, &p->dm));
  PetscCall(nek_plex_create_shell(p->plex, "a", "a_adjoint", "a_diagonal",
                                  &p->shell));
  PetscCall(nek_plex_assemble(p->plex, "a_matrix", &aij));
  PetscCall(MatDuplicate(aij, MAT_COPY_VALUES, &p->reference));
  return sample(p->plex, "V", p->dm, 1, &p->x);
}

static PetscErrorCode destroyProblem(Problem *p) {
  PetscCall(VecDestroy(&p->x));
  PetscCall(MatDestroy(&p->reference));
  PetscCall(MatDestroy(&p->shell));
  PetscCall(DMDestroy(&p->dm));
  return nek_plex_destroy(&p->plex);
}

static PetscErrorCode reportCopies(const Problem *p) {
  Mat copy, second, adjoint;
  PetscCall(MatDuplicate(p->shell, MAT_COPY_VALUES, &copy));
  PetscCall(MatDuplicate(copy, MAT_COPY_VALUES, &second));
  PetscCall(MatScale(copy, 3));
  PetscCall(MatZeroEntries(copy));
  PetscCall(MatDestroy(&copy));
  PetscCall(
      reportError("duplicate error", MatMult, second, p->reference, p->x));
  PetscCall(MatDestroy(&second));

  PetscCall(nek_plex_create_shell(p->plex, "a_adjoint", NULL, NULL, &adjoint));
  PetscCall(MatCopy(p->shell, adjoint, SAME_NONZERO_PATTERN));
  PetscCall(reportError("copy error", MatMult, adjoint, p->reference, p->x));
  return MatDestroy(&adjoint);
}

/* 2 I - A, as an implicit step builds it. */
static PetscErrorCode makeShifted(Mat from, Mat *out) {
  PetscCall(MatDuplicate(from, MAT_DO_NOT_COPY_VALUES, out));
  PetscCall(MatAXPY(*out, 5, from, SAME_NONZERO_PATTERN));
  PetscCall(MatShift(*out, 7));
  PetscCall(MatZeroEntries(*out));
  PetscCall(MatShift(*out, 2));
  return MatAXPY(*out, -1, from, SAME_NONZERO_PATTERN);
}

static PetscErrorCode reportZeroing(const Problem *p) {
  Mat ours, theirs;
  PetscCall(makeShifted(p->shell, &ours));
  PetscCall(makeShifted(p->reference, &theirs));
  PetscCall(reportError("shifted error", MatMult, ours, theirs, p->x));
  PetscCall(reportError("shifted transpose error", MatMultTranspose, ours,
                        theirs, p->x));
  PetscCall(
      reportError("shifted diagonal error", getDiagonal, ours, theirs, p->x));
  PetscCall(MatAssemblyBegin(ours, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(ours, MAT_FINAL_ASSEMBLY));
  PetscCall(
      reportError("reassembled error", MatMult, ours, p->reference, p->x));
  PetscCall(MatDestroy(&theirs));
  return MatDestroy(&ours);
}

/* Steps du/dt = A u from x. */
static PetscErrorCode stepBackward(Mat matrix, Vec x, Vec u) {
  TS ts;
  SNES snes;
  KSP ksp;
  PC pc;
  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetProblemType(ts, TS_LINEAR));
  PetscCall(TSSetType(ts, TSBEULER));
  PetscCall(TSSetRHSFunction(ts, NULL, TSComputeRHSFunctionLinear, NULL));
  PetscCall(
      TSSetRHSJacobian(ts, matrix, matrix, TSComputeRHSJacobianConstant, NULL));
  PetscCall(TSSetTimeStep(ts, 0.01));
  PetscCall(TSSetMaxSteps(ts, 3));
  PetscCall(TSSetExactFinalTime(ts, TS_EXACTFINALTIME_STEPOVER));
  PetscCall(TSGetSNES(ts, &snes));
  PetscCall(SNESGetKSP(snes, &ksp));
  PetscCall(KSPSetTolerances(ksp, 1e-13, 0, 1e5, 1000));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, PCJACOBI));
  PetscCall(VecCopy(x, u));
  PetscCall(TSSolve(ts, u));
  return TSDestroy(&ts);
}

static PetscErrorCode reportRefill(const char *name, const Problem *p) {
  Mat aij;
  PetscCall(nek_plex_assemble(p->plex, "a_matrix", &aij));
  return reportError(name, MatMult, aij, p->reference, p->x);
}

static PetscErrorCode reportRefills(const Problem *p) {
  Mat aij, square;
  PetscInt first;
  PetscCall(nek_plex_assemble(p->plex, "a_matrix", &aij));
  PetscCall(MatGetOwnershipRange(aij, &first, NULL));
  PetscCall(MatZeroRows(aij, first == 0, &first, 1, NULL, NULL));
  PetscCall(reportRefill("zeroed rows error", p));
  for (int i = 0; i < 2; ++i) {
    PetscCall(MatSetOption(aij, MAT_KEEP_NONZERO_PATTERN, PETSC_FALSE));
    PetscCall(MatZeroRows(aij, first == 0, &first, 1, NULL, NULL));
    PetscCall(
        reportRefill(i ? "dropped again error" : "dropped rows error", p));
  }
  PetscCall(MatMatMult(p->reference, p->reference, MAT_INITIAL_MATRIX,
                       PETSC_DEFAULT, &square));
  PetscCall(MatAXPY(aij, 1, square, DIFFERENT_NONZERO_PATTERN));
  PetscCall(reportRefill("wider pattern error", p));
  PetscCall(MatTranspose(aij, MAT_INPLACE_MATRIX, &aij));
  PetscCall(reportRefill("transposed error", p));
  return MatDestroy(&square);
}

/* Against a plex that is made after the move. */
static PetscErrorCode reportMove(const char *how, Problem *p) {
  char name[64];
  Problem fresh;
  Mat aij;
  PetscCall(createProblem(p->mesh, p->module, &fresh));
  PetscCall(PetscSNPrintf(name, sizeof name, "%s change", how));
  PetscCall(reportError(name, MatMult, p->reference, fresh.reference, p->x));
  PetscCall(PetscSNPrintf(name, sizeof name, "%s error", how));
  PetscCall(reportError(name, MatMult, p->shell, fresh.reference, p->x));
  PetscCall(nek_plex_assemble(p->plex, "a_matrix", &aij));
  PetscCall(PetscSNPrintf(name, sizeof name, "%s aij error", how));
  PetscCall(reportError(name, MatMult, aij, fresh.reference, p->x));
  return destroyProblem(&fresh);
}

static PetscErrorCode scaleGlobally(DM dm, double factor) {
  Vec coordinates;
  PetscCall(DMGetCoordinates(dm, &coordinates));
  PetscCall(VecScale(coordinates, factor));
  return DMSetCoordinates(dm, coordinates);
}

static PetscErrorCode reportMoves(Problem *p) {
  Vec coordinates, y;
  PetscCall(DMGetCoordinatesLocal(p->mesh, &coordinates));
  PetscCall(VecShift(coordinates, 0.5));
  PetscCall(reportMove("moved in place", p));
  PetscCall(scaleGlobally(p->mesh, 1.5));
  PetscCall(reportMove("moved globally", p));

  PetscCall(scaleGlobally(p->dm, 2));
  PetscCall(VecDuplicate(p->x, &y));
  PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
  PetscCall(
      reportFailures("moved clone", nek_plex_apply(p->plex, "a", p->x, y)));
  PetscCall(PetscPopErrorHandler());
  return VecDestroy(&y);
}

int main(int argc, char **argv) {
  DM mesh;
  const nek_module *module;
  Problem p;
  PetscCall(start(argc, argv, &mesh, &module));
  PetscCall(createProblem(mesh, module, &p));
  PetscCall(reportCopies(&p));
  PetscCall(reportZeroing(&p));
  PetscCall(reportError("backward Euler error", stepBackward, p.shell,
                        p.reference, p.x));
  PetscCall(reportRefills(&p));
  PetscCall(reportMoves(&p));
  PetscCall(destroyProblem(&p));
  PetscCall(DMDestroy(&mesh));
  return PetscFinalize();
}
