/* Continuity, tags, transfers and ghosts, which PETSc's own assembly lacks on
   mixed meshes. "Face Sets" 1 is the tag. */

#include "common.h"

static PetscErrorCode reportJumps(nek_plex *plex) {
  DM dm;
  Vec x;
  PetscInt size;
  PetscCall(nek_plex_create_continuous_dm(plex, "V", 1, NULL, 0, NULL, &dm));
  PetscCall(DMCreateGlobalVector(dm, &x));
  PetscCall(VecSetRandom(x, NULL));
  PetscCall(VecGetSize(x, &size));
  PetscCall(report("DoFs", size));
  PetscCall(reportIntegral(plex, "jumps", x));
  PetscCall(reportIntegral(plex, "traces", x));
  PetscCall(VecDestroy(&x));
  return DMDestroy(&dm);
}

static PetscErrorCode reportTransfer(nek_plex *plex) {
  DM linear, quadratic;
  Mat prolong, restriction;
  Vec f, g;
  PetscCall(
      nek_plex_create_continuous_dm(plex, "Linear", 1, NULL, 0, NULL, &linear));
  PetscCall(nek_plex_create_continuous_dm(plex, "Quadratic", 1, NULL, 0, NULL,
                                          &quadratic));
  PetscCall(nek_plex_create_shell(plex, "prolong", "restrict", NULL, &prolong));
  PetscCall(MatCreateTranspose(prolong, &restriction));
  PetscCall(sample(plex, "Linear", linear, 1, &f));
  PetscCall(sample(plex, "Quadratic", quadratic, 2, &g));
  PetscCall(reportProduct("prolong", g, prolong, f));
  PetscCall(reportProduct("restrict", f, restriction, g));
  PetscCall(VecDestroy(&f));
  PetscCall(VecDestroy(&g));
  PetscCall(MatDestroy(&restriction));
  PetscCall(MatDestroy(&prolong));
  PetscCall(DMDestroy(&linear));
  return DMDestroy(&quadratic);
}

static PetscErrorCode reportPenalty(nek_plex *plex) {
  DM dm;
  Mat penalty;
  Vec f, g;
  PetscCall(nek_plex_create_discontinuous_dm(plex, "Broken", 2, &dm));
  PetscCall(nek_plex_create_shell(plex, "penalty", NULL, NULL, &penalty));
  /* A function of the position has no jumps, but its image has. */
  PetscCall(sample(plex, "Broken", dm, 1, &f));
  PetscCall(VecDuplicate(f, &g));
  PetscCall(MatMult(penalty, f, g));
  PetscCall(reportProduct("penalty", g, penalty, g));
  PetscCall(VecDestroy(&f));
  PetscCall(VecDestroy(&g));
  PetscCall(MatDestroy(&penalty));
  return DMDestroy(&dm);
}

int main(int argc, char **argv) {
  const PetscInt side = 1;
  DM mesh;
  const nek_module *module;
  nek_plex *plex;
  DMLabel label;
  PetscCall(start(argc, argv, &mesh, &module));
  PetscCall(nek_plex_create(mesh, module, &plex));
  PetscCall(DMGetLabel(mesh, "Face Sets", &label));
  PetscCall(nek_plex_set_tag(plex, "side", label, 1, &side));
  PetscCall(reportIntegral(plex, "area", NULL));
  PetscCall(reportJumps(plex));
  PetscCall(reportTransfer(plex));
  PetscCall(reportPenalty(plex));
  PetscCall(nek_plex_destroy(&plex));
  PetscCall(DMDestroy(&mesh));
  return PetscFinalize();
}
