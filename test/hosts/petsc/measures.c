/* The integrals of measures.nek that the module has, on the many ways in which
   PETSc holds periods and coordinates. The option -side_y lists the heights of
   the tag's faces. */

#include "common.h"

#include <petscfe.h>

/* A period of 1 along x, on a row of squares that are not localized. */
static PetscErrorCode wrap(DM *mesh) {
  enum { kAcross = 4 };
  const PetscReal largest[] = {0.3, -1}, origin[] = {0, 0}, periods[] = {1, -1};
  PetscInt cells[kAcross][4];
  PetscReal vertices[2 * kAcross][2];
  for (PetscInt i = 0; i < kAcross; ++i) {
    cells[i][0] = i;
    cells[i][1] = (i + 1) % kAcross;
    cells[i][2] = cells[i][1] + kAcross;
    cells[i][3] = i + kAcross;
    vertices[i][0] = vertices[i + kAcross][0] = (double)i / kAcross;
    vertices[i][1] = 0;
    vertices[i + kAcross][1] = 1;
  }
  PetscCall(DMDestroy(mesh));
  PetscCall(DMPlexCreateFromCellListPetsc(PETSC_COMM_WORLD, 2, kAcross,
                                          2 * kAcross, 4, PETSC_TRUE, *cells, 2,
                                          *vertices, mesh));
  return DMSetPeriodicity(*mesh, largest, origin, periods);
}

/* Moves the coordinates to a PetscFE that the options under -broken_ set up. */
static PetscErrorCode breakCoordinates(DM mesh, PetscBool isSimplex) {
  PetscFE fe;
  DM from, to;
  Mat interpolation;
  Vec before, after;
  PetscCall(PetscFECreateDefault(PETSC_COMM_SELF, 2, 2, isSimplex, "broken_",
                                 -1, &fe));
  PetscCall(DMGetCoordinateDM(mesh, &from));
  PetscCall(DMClone(from, &to));
  PetscCall(DMSetField(to, 0, NULL, (PetscObject)fe));
  PetscCall(DMCreateDS(to));
  PetscCall(DMCreateInterpolation(from, to, &interpolation, NULL));
  PetscCall(DMGetCoordinates(mesh, &before));
  PetscCall(DMCreateGlobalVector(to, &after));
  PetscCall(MatMult(interpolation, before, after));
  PetscCall(DMSetCoordinateField(mesh, NULL));
  PetscCall(DMSetCoordinateDM(mesh, to));
  PetscCall(DMSetCoordinates(mesh, after));
  PetscCall(VecDestroy(&after));
  PetscCall(MatDestroy(&interpolation));
  PetscCall(DMDestroy(&to));
  return PetscFEDestroy(&fe);
}

/* Gives the value 1 to the faces whose vertices are all at one of these y. */
static PetscErrorCode markFaces(DM mesh, DMLabel *label) {
  PetscReal heights[2] = {0};
  PetscInt count = 2, begin, end;
  PetscCall(
      PetscOptionsGetRealArray(NULL, NULL, "-side_y", heights, &count, NULL));
  PetscCall(DMGetCoordinatesLocalSetUp(mesh));
  PetscCall(DMLabelCreate(PETSC_COMM_SELF, "side", label));
  PetscCall(DMPlexGetHeightStratum(mesh, 1, &begin, &end));
  for (PetscInt face = begin; face < end; ++face) {
    const PetscScalar *array;
    PetscScalar *x = NULL;
    PetscBool isOwn;
    PetscInt size;
    PetscCall(DMPlexGetCellCoordinates(mesh, face, &isOwn, &size, &array, &x));
    for (PetscInt i = 0; i < PetscMax(count, 1); ++i)
      if (fabs(x[1] - heights[i]) + fabs(x[3] - heights[i]) < 1e-9)
        PetscCall(DMLabelSetValue(*label, face, 1));
    PetscCall(
        DMPlexRestoreCellCoordinates(mesh, face, &isOwn, &size, &array, &x));
  }
  return PETSC_SUCCESS;
}

static int has(const nek_module *module, const char *name) {
  for (int64_t i = 0; i < module->n_operators; ++i)
    if (strcmp(module->operators[i].name, name) == 0)
      return 1;
  return 0;
}

static PetscErrorCode reportContinuous(nek_plex *plex,
                                       const nek_module *module) {
  DM dm;
  Vec x;
  PetscInt size;
  PetscScalar trace;
  PetscCall(nek_plex_create_continuous_dm(plex, "V", 1, NULL, 0, NULL, &dm));
  PetscCall(DMCreateGlobalVector(dm, &x));
  PetscCall(VecGetSize(x, &size));
  PetscCall(report("DoFs", size));
  PetscCall(VecSetRandom(x, NULL));
  if (has(module, "jumps"))
    PetscCall(reportIntegral(plex, "jumps", x));
  if (has(module, "mass_diagonal")) {
    PetscCall(nek_plex_apply(plex, "mass_diagonal", NULL, x));
    PetscCall(VecSum(x, &trace));
    PetscCall(report("trace", trace));
  }
  PetscCall(VecDestroy(&x));
  return DMDestroy(&dm);
}

static PetscErrorCode reportFlux(nek_plex *plex) {
  DM dm;
  Vec x, y;
  PetscScalar sum;
  PetscReal norm;
  PetscCall(nek_plex_create_discontinuous_dm(plex, "Broken", 1, &dm));
  PetscCall(DMCreateGlobalVector(dm, &x));
  PetscCall(VecDuplicate(x, &y));
  PetscCall(nek_plex_apply(plex, "ramp", NULL, x));
  PetscCall(nek_plex_apply(plex, "one_sided", x, y));
  PetscCall(VecSum(y, &sum));
  PetscCall(VecNorm(y, NORM_2, &norm));
  PetscCall(report("flux sum", sum));
  PetscCall(report("flux norm", norm));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  return DMDestroy(&dm);
}

static PetscErrorCode measure(nek_plex *plex, const nek_module *module,
                              DMLabel label) {
  const char *const names[] = {"measure", "moment", "side", "boundary",
                               "inside"};
  const PetscInt marked = 1;
  PetscCall(nek_plex_set_tag(plex, "side", label, 1, &marked));
  for (size_t i = 0; i < sizeof names / sizeof *names; ++i)
    if (has(module, names[i]))
      PetscCall(reportIntegral(plex, names[i], NULL));
  PetscCall(reportContinuous(plex, module));
  return has(module, "one_sided") ? reportFlux(plex) : PETSC_SUCCESS;
}

int main(int argc, char **argv) {
  DM mesh;
  const nek_module *module;
  nek_plex *plex;
  DMLabel label;
  PetscCall(start(argc, argv, &mesh, &module));
  if (hasOption("-wrap"))
    PetscCall(wrap(&mesh));
  PetscCall(markFaces(mesh, &label));
  if (hasOption("-broken_petscspace_degree"))
    PetscCall(breakCoordinates(mesh, hasOption("-simplex")));
  /* No rank aborts, so one that misses another's failure hangs. */
  if (hasOption("-count_failures"))
    PetscCall(PetscPushErrorHandler(printAndReturn, NULL));
  PetscErrorCode status = nek_plex_create(mesh, module, &plex);
  if (status == PETSC_SUCCESS)
    status = measure(plex, module, label);
  PetscCall(hasOption("-count_failures") ? reportFailures("failures", status)
                                         : status);
  PetscCall(nek_plex_destroy(&plex));
  PetscCall(DMLabelDestroy(&label));
  PetscCall(DMDestroy(&mesh));
  return PetscFinalize();
}
