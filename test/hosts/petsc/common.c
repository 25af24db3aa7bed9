/* What the checks' programs share. */

#include "common.h"

#include <dlfcn.h>

static PetscErrorCode bend(DM mesh, double amplitude) {
  Vec coordinates;
  PetscInt dim, size;
  PetscScalar *x;
  PetscCall(DMGetDimension(mesh, &dim));
  PetscCall(DMGetCoordinatesLocal(mesh, &coordinates));
  PetscCall(VecGetLocalSize(coordinates, &size));
  PetscCall(VecGetArray(coordinates, &x));
  for (PetscInt i = 0; i < size; i += dim)
    for (PetscInt d = 0; d < dim; ++d)
      x[i + d] += amplitude * sin(3 * x[i + (d + 1) % dim] + d);
  PetscCall(VecRestoreArray(coordinates, &x));
  return DMSetCoordinatesLocal(mesh, coordinates);
}

PetscErrorCode start(int argc, char **argv, DM *mesh,
                     const nek_module **module) {
  char path[PETSC_MAX_PATH_LEN] = "";
  PetscReal amplitude = 0;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(
      PetscOptionsGetString(NULL, NULL, "-module", path, sizeof path, NULL));
  void *library = dlopen(path, RTLD_NOW);
  *module = library ? dlsym(library, "check_module") : NULL;
  PetscCheck(*module, PETSC_COMM_SELF, PETSC_ERR_FILE_OPEN, "%s", dlerror());

  PetscCall(DMCreate(PETSC_COMM_WORLD, mesh));
  PetscCall(DMSetType(*mesh, DMPLEX));
  PetscCall(DMSetFromOptions(*mesh));
  PetscCall(PetscOptionsGetReal(NULL, NULL, "-bend", &amplitude, NULL));
  if (amplitude != 0)
    PetscCall(bend(*mesh, amplitude));

  PetscInt cells, fewest;
  PetscCall(DMPlexGetHeightStratum(*mesh, 0, NULL, &cells));
  PetscCallMPI(
      MPI_Allreduce(&cells, &fewest, 1, MPIU_INT, MPI_MIN, PETSC_COMM_WORLD));
  return report("fewest cells", fewest);
}

PetscErrorCode report(const char *name, double value) {
  return PetscPrintf(PETSC_COMM_WORLD, "%s: %.17e\n", name, value);
}

double rough(int seed, PetscInt dim, const double *x, PetscInt component) {
  /* It has period 1 along x, for a periodic mesh. */
  const double wrapped = x[0] - floor(x[0] + 1e-9);
  double phase = seed + component;
  for (PetscInt d = 0; d < dim; ++d)
    phase += (17 + 6 * d + seed + 3 * component) * (d ? x[d] : wrapped) *
             (1 + wrapped);
  return 1 + sin(phase);
}

PetscErrorCode sample(nek_plex *plex, const char *space, DM dm, int seed,
                      Vec *out) {
  int64_t count;
  PetscInt dim, size;
  double *nodes;
  Vec local;
  PetscScalar *values;
  PetscCall(DMGetDimension(dm, &dim));
  NEK_PETSC_CALL(nek_space_size(nek_plex_context(plex), space, &count));
  PetscCall(PetscMalloc1(count * dim, &nodes));
  NEK_PETSC_CALL(
      nek_node_coordinates(nek_plex_context(plex), space, nodes, count * dim));
  PetscCall(DMCreateLocalVector(dm, &local));
  PetscCall(VecGetLocalSize(local, &size));
  PetscCall(VecGetArray(local, &values));
  for (int64_t node = 0, i = 0; node < count; ++node)
    for (PetscInt c = 0; c < size / count; ++c)
      values[i++] = rough(seed, dim, nodes + node * dim, c);
  PetscCall(VecRestoreArray(local, &values));
  PetscCall(DMCreateGlobalVector(dm, out));
  PetscCall(DMLocalToGlobal(dm, local, INSERT_VALUES, *out));
  PetscCall(VecDestroy(&local));
  PetscCall(PetscFree(nodes));
  return PETSC_SUCCESS;
}

PetscErrorCode reportProduct(const char *name, Vec g, Mat matrix, Vec f) {
  Vec y;
  PetscScalar value;
  PetscCall(VecDuplicate(g, &y));
  PetscCall(MatMult(matrix, f, y));
  PetscCall(VecDot(g, y, &value));
  PetscCall(VecDestroy(&y));
  return report(name, value);
}

PetscErrorCode getDiagonal(Mat matrix, Vec unused, Vec y) {
  return MatGetDiagonal(matrix, y);
}

PetscErrorCode reportError(const char *name,
                           PetscErrorCode (*apply)(Mat, Vec, Vec), Mat ours,
                           Mat theirs, Vec x) {
  Vec y, expected;
  PetscReal error, scale;
  PetscCall(VecDuplicate(x, &y));
  PetscCall(VecDuplicate(x, &expected));
  PetscCall(apply(ours, x, y));
  PetscCall(apply(theirs, x, expected));
  PetscCall(VecAXPY(y, -1, expected));
  PetscCall(VecNorm(y, NORM_INFINITY, &error));
  PetscCall(VecNorm(expected, NORM_INFINITY, &scale));
  PetscCall(VecDestroy(&y));
  PetscCall(VecDestroy(&expected));
  return report(name, error / scale);
}

PetscErrorCode reportIntegral(nek_plex *plex, const char *name, Vec x) {
  PetscScalar value;
  PetscCall(nek_plex_integrate(plex, name, x, &value));
  return report(name, value);
}

PetscErrorCode reportFailures(const char *name, PetscErrorCode status) {
  int count = status != PETSC_SUCCESS;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM,
                             PETSC_COMM_WORLD));
  return report(name, count);
}

PetscErrorCode printAndReturn(MPI_Comm comm, int line, const char *function,
                              const char *file, PetscErrorCode code,
                              PetscErrorType type, const char *message,
                              void *data) {
  if (type == PETSC_ERROR_INITIAL)
    fprintf(stderr, "%s\n", message);
  return code;
}

PetscBool hasOption(const char *name) {
  PetscBool isSet = PETSC_FALSE;
  PetscCallAbort(PETSC_COMM_SELF,
                 PetscOptionsHasName(NULL, NULL, name, &isSet));
  return isSet;
}
