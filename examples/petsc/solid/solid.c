/* Bends a clamped beam by Newton's method. Each step is solved by conjugate
   gradients with p-multigrid, and only the level of degree 1 is assembled. */

#include "solid.h"

#include <nek_petsc.h>
#include <petscsnes.h>

enum { kCoarse, kMiddle, kFine, kLevels };

/* The command line overrides these. */
static const char *const kDefaults[][2] = {{"-dm_plex_dim", "3"},
                                           {"-dm_plex_simplex", "0"},
                                           {"-dm_plex_box_faces", "8,2,2"},
                                           {"-dm_plex_box_upper", "4,1,1"},
                                           {"-snes_rtol", "1e-9"},
                                           {"-ksp_type", "cg"},
                                           {"-ksp_rtol", "1e-8"},
                                           {"-mg_levels_pc_type", "jacobi"},
                                           {"-snes_linesearch_type", "basic"}};

typedef struct {
  nek_plex *plex;
  DM dms[kLevels];
  Mat hessians[kLevels];
  Vec local; /* the displacement, with zeros where it is clamped */
} Solid;

static PetscErrorCode setDisplacement(Solid *solid, Vec w) {
  PetscCall(DMGlobalToLocal(solid->dms[kFine], w, INSERT_VALUES, solid->local));
  return nek_plex_set_field(solid->plex, "w", solid->local);
}

static PetscErrorCode formResidual(SNES snes, Vec w, Vec residual, void *data) {
  Solid *solid = data;
  PetscCall(setDisplacement(solid, w));
  return nek_plex_apply(solid->plex, "residual", NULL, residual);
}

static PetscErrorCode formJacobian(SNES snes, Vec w, Mat jacobian,
                                   Mat preconditioner, void *data) {
  Solid *solid = data;
  PetscCall(setDisplacement(solid, w));
  /* The shells follow the field. This tells the smoothers that they changed. */
  for (int level = kMiddle; level < kLevels; ++level) {
    PetscCall(MatAssemblyBegin(solid->hessians[level], MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(solid->hessians[level], MAT_FINAL_ASSEMBLY));
  }
  return nek_plex_assemble(solid->plex, "coarse", NULL);
}

static PetscErrorCode createSolid(DM mesh, Solid *solid) {
  const char *const spaces[kLevels] = {"Coarse", "Middle", "Fine"};
  const PetscInt clamped = 6; /* a box's side at the lowest x */
  DMLabel sides;
  PetscCall(DMGetLabel(mesh, "Face Sets", &sides));
  PetscCall(nek_plex_create(mesh, &solid_module, &solid->plex));
  for (int level = 0; level < kLevels; ++level)
    PetscCall(nek_plex_create_continuous_dm(
        solid->plex, spaces[level], 3, sides, 1, &clamped, &solid->dms[level]));
  PetscCall(DMCreateLocalVector(solid->dms[kFine], &solid->local));
  PetscCall(nek_plex_set_field(solid->plex, "w", solid->local));

  PetscCall(
      nek_plex_assemble(solid->plex, "coarse", &solid->hessians[kCoarse]));
  PetscCall(nek_plex_create_shell(solid->plex, "middle", NULL,
                                  "middle_diagonal",
                                  &solid->hessians[kMiddle]));
  return nek_plex_create_shell(solid->plex, "fine", NULL, "fine_diagonal",
                               &solid->hessians[kFine]);
}

static PetscErrorCode destroySolid(Solid *solid) {
  PetscCall(MatDestroy(&solid->hessians[kFine]));
  PetscCall(MatDestroy(&solid->hessians[kMiddle]));
  PetscCall(VecDestroy(&solid->local));
  for (int level = 0; level < kLevels; ++level)
    PetscCall(DMDestroy(&solid->dms[level]));
  return nek_plex_destroy(&solid->plex);
}

static PetscErrorCode setMultigrid(const Solid *solid, PC pc) {
  const char *const transfers[][2] = {{"to_middle", "from_middle"},
                                      {"to_fine", "from_fine"}};
  PetscCall(PCSetType(pc, PCMG));
  PetscCall(PCMGSetLevels(pc, kLevels, NULL));
  for (int level = 0; level < kLevels; ++level) {
    KSP smoother;
    PetscCall(PCMGGetSmoother(pc, level, &smoother));
    PetscCall(KSPSetOperators(smoother, solid->hessians[level],
                              solid->hessians[level]));
  }
  for (int level = kMiddle; level < kLevels; ++level) {
    Mat transfer;
    PetscCall(nek_plex_create_shell(solid->plex, transfers[level - 1][0],
                                    transfers[level - 1][1], NULL, &transfer));
    PetscCall(PCMGSetInterpolation(pc, level, transfer));
    PetscCall(MatDestroy(&transfer));
  }
  return PETSC_SUCCESS;
}

static PetscErrorCode printStep(SNES snes, PetscInt step, PetscReal norm,
                                void *data) {
  Vec update;
  PetscReal length;
  if (step == 0)
    return PETSC_SUCCESS;
  PetscCall(SNESGetSolutionUpdate(snes, &update));
  PetscCall(VecNorm(update, NORM_INFINITY, &length));
  return PetscPrintf(PETSC_COMM_WORLD, "step %d: %.3e\n", (int)step, length);
}

static PetscErrorCode solve(Solid *solid) {
  SNES snes;
  KSP ksp;
  PC pc;
  Vec w;
  PetscCall(SNESCreate(PETSC_COMM_WORLD, &snes));
  PetscCall(SNESSetFunction(snes, NULL, formResidual, solid));
  PetscCall(SNESSetJacobian(snes, solid->hessians[kFine],
                            solid->hessians[kFine], formJacobian, solid));
  PetscCall(SNESMonitorSet(snes, printStep, NULL, NULL));
  PetscCall(SNESSetErrorIfNotConverged(snes, PETSC_TRUE));
  PetscCall(SNESGetKSP(snes, &ksp));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(setMultigrid(solid, pc));
  PetscCall(SNESSetFromOptions(snes));
  PetscCall(DMCreateGlobalVector(solid->dms[kFine], &w));
  PetscCall(SNESSolve(snes, NULL, w));

  PetscInt size, iterations;
  PetscReal deflection;
  PetscScalar energy;
  PetscCall(VecGetSize(w, &size));
  PetscCall(SNESGetLinearSolveIterations(snes, &iterations));
  PetscCall(VecNorm(w, NORM_INFINITY, &deflection));
  PetscCall(setDisplacement(solid, w));
  PetscCall(nek_plex_integrate(solid->plex, "energy", NULL, &energy));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "DoFs: %" PetscInt_FMT "\nCG iterations: %d\n"
                        "deflection: %.12f\nenergy: %.12e\n",
                        size, (int)iterations, deflection, energy));
  PetscCall(VecDestroy(&w));
  return SNESDestroy(&snes);
}

int main(int argc, char **argv) {
  for (size_t i = 0; i < sizeof kDefaults / sizeof *kDefaults; ++i)
    PetscCall(PetscOptionsSetValue(NULL, kDefaults[i][0], kDefaults[i][1]));
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));

  DM mesh;
  Solid solid;
  PetscCall(DMCreate(PETSC_COMM_WORLD, &mesh));
  PetscCall(DMSetType(mesh, DMPLEX));
  PetscCall(DMSetFromOptions(mesh));
  PetscCall(createSolid(mesh, &solid));
  PetscCall(solve(&solid));
  PetscCall(destroySolid(&solid));
  PetscCall(DMDestroy(&mesh));
  return PetscFinalize();
}
