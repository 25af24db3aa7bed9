/* What the checks' programs share. They print lines of `name: number`. */

#ifndef NEKC_TEST_HOSTS_PETSC_COMMON_H
#define NEKC_TEST_HOSTS_PETSC_COMMON_H

#include <nek_petsc.h>

/* Initializes PETSc, and loads the mesh of its options and the library that
   -module names. -bend moves the mesh's nodes. */
PetscErrorCode start(int argc, char **argv, DM *mesh,
                     const nek_module **module);

PetscErrorCode report(const char *name, double value);

/* A function that varies so fast that its values at nodes are as good as
   random, and yet the same on any number of ranks. */
double rough(int seed, PetscInt dim, const double *x, PetscInt component);

/* A new global vector of that function at a space's nodes. */
PetscErrorCode sample(nek_plex *plex, const char *space, DM dm, int seed,
                      Vec *out);

/* Reports g . A f, which depends on every entry of A. */
PetscErrorCode reportProduct(const char *name, Vec g, Mat matrix, Vec f);

/* MatGetDiagonal, in the form of MatMult. */
PetscErrorCode getDiagonal(Mat matrix, Vec unused, Vec y);

/* Reports the largest difference, relative to the largest entry. */
PetscErrorCode reportError(const char *name,
                           PetscErrorCode (*apply)(Mat, Vec, Vec), Mat ours,
                           Mat theirs, Vec x);

PetscErrorCode reportIntegral(nek_plex *plex, const char *name, Vec x);

/* Reports on how many ranks the status is a failure. */
PetscErrorCode reportFailures(const char *name, PetscErrorCode status);

/* An error handler that ends no rank. */
PetscErrorCode printAndReturn(MPI_Comm comm, int line, const char *function,
                              const char *file, PetscErrorCode code,
                              PetscErrorType type, const char *message,
                              void *data);

PetscBool hasOption(const char *name);

#endif /* NEKC_TEST_HOSTS_PETSC_COMMON_H */
