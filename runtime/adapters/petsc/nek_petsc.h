/* A module's operators on a distributed DMPlex. C99 or C++, and only headers,
   so that it is compiled against the program's own PETSc.

   Every call is collective, and returns a PETSc error code. */

#ifndef NEK_PETSC_H
#define NEK_PETSC_H

#include "nek.h"

#include <petscdmplex.h>

#if PETSC_VERSION_LT(3, 19, 0) && !defined(PETSC_SUCCESS)
#define PETSC_SUCCESS 0
#endif

/* PetscCall for libnek: a failure becomes a PETSc error, with its message. */
#define NEK_PETSC_CALL(call)                                                   \
  PetscCheck((call) == NEK_SUCCESS, PETSC_COMM_SELF, PETSC_ERR_LIB, "%s",      \
             nek_last_error())

/* NOLINTBEGIN(readability-identifier-naming): names follow nek.h. */

typedef struct NekPlex nek_plex;

/* Gives a new context this rank's cells: their blocks, coordinates, vertices
   and ghosts. It follows the mesh as that moves. The module must outlive it. */
static inline PetscErrorCode nek_plex_create(DM mesh, const nek_module *module,
                                             nek_plex **out);

/* Sets *plex to null. Shells keep what they need. */
static inline PetscErrorCode nek_plex_destroy(nek_plex **plex);

/* For params, threads and node coordinates. It belongs to the plex, and is
   null if that cannot follow the mesh. */
static inline nek_context *nek_plex_context(const nek_plex *plex);

/* A tag names the faces that have one of these values in the label. Under
   `ds`, values that mark points but no boundary face are an error. */
static inline PetscErrorCode nek_plex_set_tag(nek_plex *plex, const char *tag,
                                              DMLabel label, PetscInt count,
                                              const PetscInt *values);

/* Each of the next three gives a space its DM, once. The space's functions then
   have the order of the DM's local vectors. */

/* `dm` is the mesh or a clone, whose one field is a Lagrange PetscFE with the
   space's nodes. Its essential conditions must have been added. */
static inline PetscErrorCode nek_plex_set_dm(nek_plex *plex, const char *space,
                                             DM dm);

/* A new clone of the mesh, which the caller destroys. All components are
   essential on the closure of these values in the label, which may be null. */
static inline PetscErrorCode
nek_plex_create_continuous_dm(nek_plex *plex, const char *space,
                              PetscInt components, DMLabel essential,
                              PetscInt count, const PetscInt *values, DM *out);

/* Likewise, but each cell has DoFs of its own, and the space has no map. */
static inline PetscErrorCode
nek_plex_create_discontinuous_dm(nek_plex *plex, const char *space,
                                 PetscInt components, DM *out);

/* Copies a local vector, with its ghosts' and essential values. */
static inline PetscErrorCode nek_plex_set_field(nek_plex *plex,
                                                const char *name, Vec local);

/* y = A(x), on global vectors. Essential DoFs read as 0, and x is null where
   there is no input. Ghosts' values travel while the interior is computed. */
static inline PetscErrorCode nek_plex_apply(nek_plex *plex, const char *name,
                                            Vec x, Vec y);

/* The same for an operator that is one number. Every rank gets it. */
static inline PetscErrorCode
nek_plex_integrate(nek_plex *plex, const char *name, Vec x, PetscScalar *value);

/* A MatShell of a linear operator, which the caller destroys. The other names
   are those of its `adjoint` and its `diagonal`, or null. */
static inline PetscErrorCode
nek_plex_create_shell(nek_plex *plex, const char *name, const char *adjoint,
                      const char *diagonal, Mat *out);

/* Assembles a `matrix` operator as AIJ. The Mat belongs to the plex, and each
   call for that name refills the same one. `out` may be null. */
static inline PetscErrorCode nek_plex_assemble(nek_plex *plex, const char *name,
                                               Mat *out);

#include "nek_petsc/aij.h"
#include "nek_petsc/mesh.h"
#include "nek_petsc/petscfe.h"
#include "nek_petsc/sections.h"
#include "nek_petsc/shell.h"

/* NOLINTEND(readability-identifier-naming) */

#endif /* NEK_PETSC_H */
