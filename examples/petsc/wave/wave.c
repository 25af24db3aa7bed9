/* Steps a standing wave with TS. Each rank holds its neighbours' cells as
   ghosts, whose values travel while it computes its interior. */

#include "wave.h"

#include <nek_petsc.h>
#include <petscts.h>

/* The command line overrides these. The ghosts are the cells across a face. */
static const char *const kDefaults[][2] = {
    {"-dm_plex_dim", "3"},           {"-dm_plex_simplex", "0"},
    {"-dm_plex_box_faces", "4,4,4"}, {"-dm_distribute_overlap", "1"},
    {"-dm_plex_adj_cone", "1"},      {"-dm_plex_adj_closure", "0"},
    {"-ts_adapt_type", "none"}};

static PetscErrorCode formRate(TS ts, PetscReal time, Vec q, Vec rate,
                               void *plex) {
  return nek_plex_apply(plex, "rhs", q, rate);
}

/* The most that any rank owns, receives in one exchange, and receives from. */
static PetscErrorCode printHalo(DM dm) {
  PetscSF sf;
  PetscMPIInt rank, size;
  PetscInt owned, local;
  PetscBool *isSource;
  const PetscSFNode *sources;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &size));
  PetscCall(DMGetSectionSF(dm, &sf));
  PetscCall(PetscSFGetGraph(sf, &owned, &local, NULL, &sources));
  PetscCall(PetscCalloc1(size, &isSource));
  int own[] = {(int)owned, (int)(local - owned), 0}, most[3];
  for (PetscInt i = 0; i < local; ++i) {
    own[2] += sources[i].rank != rank && !isSource[sources[i].rank];
    isSource[sources[i].rank] = PETSC_TRUE;
  }
  PetscCall(PetscFree(isSource));
  PetscCallMPI(MPI_Allreduce(own, most, 3, MPI_INT, MPI_MAX, PETSC_COMM_WORLD));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "most owned DoFs: %d\nmost halo DoFs: %d\n"
                        "most neighbours: %d\n",
                        most[0], most[1], most[2]));
  return PETSC_SUCCESS;
}

static PetscErrorCode solve(nek_plex *plex, DM dm) {
  TS ts;
  Vec q;
  PetscCall(DMCreateGlobalVector(dm, &q));
  PetscCall(nek_plex_apply(plex, "exact", NULL, q));
  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetType(ts, TSRK));
  PetscCall(TSRKSetType(ts, TSRK4));
  PetscCall(TSSetRHSFunction(ts, NULL, formRate, plex));
  PetscCall(TSSetTimeStep(ts, 0.005));
  PetscCall(TSSetMaxTime(ts, 0.25));
  PetscCall(TSSetExactFinalTime(ts, TS_EXACTFINALTIME_MATCHSTEP));
  PetscCall(TSSetFromOptions(ts));
  PetscCall(TSSolve(ts, q));

  PetscInt size;
  PetscReal time;
  PetscScalar squaredError;
  PetscCall(VecGetSize(q, &size));
  PetscCall(TSGetSolveTime(ts, &time));
  NEK_PETSC_CALL(nek_set_param(nek_plex_context(plex), "t", &time, 1));
  PetscCall(nek_plex_integrate(plex, "squared_error", q, &squaredError));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "DoFs: %" PetscInt_FMT "\nL2 error: %.12e\n", size,
                        sqrt(squaredError)));
  PetscCall(TSDestroy(&ts));
  return VecDestroy(&q);
}

int main(int argc, char **argv) {
  for (size_t i = 0; i < sizeof kDefaults / sizeof *kDefaults; ++i)
    PetscCall(PetscOptionsSetValue(NULL, kDefaults[i][0], kDefaults[i][1]));
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));

  DM mesh, dm;
  nek_plex *plex;
  PetscCall(DMCreate(PETSC_COMM_WORLD, &mesh));
  PetscCall(DMSetType(mesh, DMPLEX));
  PetscCall(DMSetFromOptions(mesh));
  PetscCall(nek_plex_create(mesh, &wave_module, &plex));
  PetscCall(nek_plex_create_discontinuous_dm(plex, "V", 4, &dm));
  PetscCall(printHalo(dm));
  PetscCall(solve(plex, dm));
  PetscCall(DMDestroy(&dm));
  PetscCall(nek_plex_destroy(&plex));
  PetscCall(DMDestroy(&mesh));
  return PetscFinalize();
}
