/* Compares the adapter with PETSc's own assembly of compare.nek's form, in
   -components and at -degree, with "Face Sets" 1 essential. */

#include "common.h"

#include <petscds.h>
#include <petscsnes.h>

static const PetscInt kEssential = 1;
static PetscInt components = 1, degree = 1;
static double skew = 1;

#define POINTWISE(name)                                                        \
  static void name(                                                            \
      PetscInt dim, PetscInt nf, PetscInt nfAux, const PetscInt uOff[],        \
      const PetscInt uOffX[], const PetscScalar u[], const PetscScalar uT[],   \
      const PetscScalar uX[], const PetscInt aOff[], const PetscInt aOffX[],   \
      const PetscScalar a[], const PetscScalar aT[], const PetscScalar aX[],   \
      PetscReal t, PetscReal shift, const PetscReal x[], PetscInt count,       \
      const PetscScalar constants[], PetscScalar g[])

POINTWISE(reaction) {
  for (PetscInt c = 0, i = 0; c < components; ++c, i += components + 1)
    g[i] = 1;
  g[components - 1] += skew;
}

POINTWISE(convection) {
  for (PetscInt c = 0; c < components; ++c)
    for (PetscInt d = 0; d < dim; ++d)
      g[c * (components + 1) * dim + d] = skew * x[d];
}

POINTWISE(diffusion) {
  for (PetscInt c = 0; c < components; ++c)
    for (PetscInt d = 0; d < dim; ++d)
      g[(c * (components + 1) * dim + d) * dim + d] = 1 + x[0] * x[0];
}

static PetscErrorCode createDiscretisation(DM mesh, DMLabel label, DM *dm) {
  PetscInt dim;
  PetscBool isSimplex = PETSC_FALSE;
  PetscFE fe;
  PetscQuadrature rule;
  PetscDS ds;
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-simplex", &isSimplex, NULL));
  PetscCall(DMGetDimension(mesh, &dim));
  PetscCall(PetscFECreateLagrange(PETSC_COMM_SELF, dim, components, isSimplex,
                                  degree, 0, &fe));
  PetscCall((isSimplex ? PetscDTStroudConicalQuadrature
                       : PetscDTGaussTensorQuadrature)(dim, 1, degree + 1, -1,
                                                       1, &rule));
  PetscCall(PetscFESetQuadrature(fe, rule));
  PetscCall(PetscQuadratureDestroy(&rule));
  PetscCall(DMClone(mesh, dm));
  PetscCall(DMSetField(*dm, 0, NULL, (PetscObject)fe));
  PetscCall(PetscFEDestroy(&fe));
  PetscCall(DMCreateDS(*dm));
  PetscCall(DMGetDS(*dm, &ds));
  PetscCall(
      PetscDSSetJacobian(ds, 0, 0, reaction, convection, NULL, diffusion));
  if (label)
    PetscCall(DMAddBoundary(*dm, DM_BC_ESSENTIAL, "wall", label, 1, &kEssential,
                            0, 0, NULL, NULL, NULL, NULL, NULL));
  return PETSC_SUCCESS;
}

static PetscErrorCode assembleWithPetsc(DM dm, Mat matrix) {
  Vec local;
  PetscCall(DMCreateLocalVector(dm, &local));
  PetscCall(DMPlexSNESComputeJacobianFEM(dm, local, matrix, matrix, NULL));
  return VecDestroy(&local);
}

static PetscErrorCode reportIterations(const char *name, Mat matrix, Vec b) {
  KSP ksp;
  PC pc;
  Vec x;
  PetscInt iterations;
  PetscCall(VecDuplicate(b, &x));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetType(ksp, KSPCG));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, PCJACOBI));
  PetscCall(KSPSetTolerances(ksp, 1e-8, 0, 1e5, 1000));
  PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
  PetscCall(KSPSetOperators(ksp, matrix, matrix));
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&x));
  return report(name, iterations);
}

/* Numbers that no order of the DoFs changes, under "who action" and so on. */
static PetscErrorCode reportInvariants(const char *who, nek_plex *plex, DM dm,
                                       Mat matrix) {
  char name[64];
  Vec f, g;
  PetscScalar value;
  PetscCall(sample(plex, "V", dm, 1, &f));
  PetscCall(sample(plex, "V", dm, 2, &g));
  PetscCall(PetscSNPrintf(name, sizeof name, "%s action", who));
  PetscCall(reportProduct(name, g, matrix, f));
  PetscCall(MatGetDiagonal(matrix, f));
  PetscCall(VecDot(g, f, &value));
  PetscCall(PetscSNPrintf(name, sizeof name, "%s diagonal", who));
  PetscCall(report(name, value));
  PetscCall(VecDestroy(&f));
  return VecDestroy(&g);
}

static PetscErrorCode makeSymmetric(nek_plex *plex) {
  skew = 0;
  NEK_PETSC_CALL(nek_set_param(nek_plex_context(plex), "skew", &skew, 1));
  return nek_plex_assemble(plex, "a_matrix", NULL);
}

static PetscErrorCode onPetscFe(DM mesh, const nek_module *module,
                                DMLabel label) {
  nek_plex *plex;
  DM dm;
  Mat shell, aij, theirs;
  Vec x;
  PetscCall(createDiscretisation(mesh, label, &dm));
  PetscCall(DMCreateMatrix(dm, &theirs));
  PetscCall(assembleWithPetsc(dm, theirs));
  PetscCall(nek_plex_create(mesh, module, &plex));
  PetscCall(nek_plex_set_dm(plex, "V", dm));
  PetscCall(
      nek_plex_create_shell(plex, "a", "a_adjoint", "a_diagonal", &shell));
  PetscCall(nek_plex_assemble(plex, "a_matrix", &aij));
  PetscCall(sample(plex, "V", dm, 3, &x));

  PetscCall(reportError("action error", MatMult, shell, theirs, x));
  PetscCall(reportError("transpose error", MatMultTranspose, shell, theirs, x));
  PetscCall(reportError("diagonal error", getDiagonal, shell, theirs, x));
  PetscCall(reportError("aij error", MatMult, aij, theirs, x));
  PetscCall(reportInvariants("petsc", plex, dm, theirs));
  PetscCall(reportInvariants("shell", plex, dm, shell));

  PetscCall(makeSymmetric(plex));
  PetscCall(assembleWithPetsc(dm, theirs));
  PetscCall(reportError("refilled aij error", MatMult, aij, theirs, x));
  /* A shell outlives the caller's plex. */
  PetscCall(nek_plex_destroy(&plex));
  PetscCall(reportIterations("petsc iterations", theirs, x));
  PetscCall(reportIterations("shell iterations", shell, x));
  PetscCall(VecDestroy(&x));
  PetscCall(MatDestroy(&shell));
  PetscCall(MatDestroy(&theirs));
  return DMDestroy(&dm);
}

static PetscErrorCode onOwnSection(DM mesh, const nek_module *module,
                                   DMLabel label) {
  nek_plex *plex;
  DM dm;
  Mat shell, aij;
  Vec x;
  PetscCall(nek_plex_create(mesh, module, &plex));
  PetscCall(nek_plex_create_continuous_dm(plex, "V", components, label,
                                          label ? 1 : 0, &kEssential, &dm));
  PetscCall(
      nek_plex_create_shell(plex, "a", "a_adjoint", "a_diagonal", &shell));
  PetscCall(nek_plex_assemble(plex, "a_matrix", &aij));
  PetscCall(reportInvariants("section", plex, dm, shell));
  PetscCall(reportInvariants("section aij", plex, dm, aij));
  PetscCall(makeSymmetric(plex));
  PetscCall(sample(plex, "V", dm, 3, &x));
  PetscCall(reportIterations("section iterations", shell, x));
  PetscCall(VecDestroy(&x));
  PetscCall(MatDestroy(&shell));
  PetscCall(DMDestroy(&dm));
  return nek_plex_destroy(&plex);
}

int main(int argc, char **argv) {
  DM mesh;
  const nek_module *module;
  DMLabel label = NULL;
  PetscBool isMixed = PETSC_FALSE, isFree = PETSC_FALSE;
  PetscCall(start(argc, argv, &mesh, &module));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-components", &components, NULL));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-degree", &degree, NULL));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-mixed", &isMixed, NULL));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-free", &isFree, NULL));
  if (!isFree)
    PetscCall(DMGetLabel(mesh, "Face Sets", &label));
  if (!isMixed)
    PetscCall(onPetscFe(mesh, module, label));
  PetscCall(onOwnSection(mesh, module, label));
  PetscCall(DMDestroy(&mesh));
  return PetscFinalize();
}
