/* Calls the kernels of diffusion.nek without libnek, on a ring of quads. */

#include "diffusion.h"

#include <math.h>
#include <stdio.h>

enum {
  kElements = 50,
  kDofs = 2 * kElements,
  kWidth = diffusion_stiffness_cells_width,
  kPadded = (kElements + kWidth - 1) / kWidth * kWidth,
  /* Enough for either kernel, and not empty. */
  kScratchBytes = 1 + diffusion_stiffness_cells_setup_scratch_bytes +
                  diffusion_stiffness_cells_apply_scratch_bytes
};

/* Kernels allocate nothing: all their memory is the caller's. */
static _Alignas(NEK_ALIGNMENT) char scratch[kScratchBytes];
static _Alignas(
    NEK_ALIGNMENT) double stored[kPadded *
                                 diffusion_stiffness_cells_stored_values];
static double coordinates[kElements][4][2], x[kDofs], y[kDofs];
static int32_t map[kElements][4];

int main(void) {
  const char *missing = nek_missing_cpu_feature(&diffusion_module);
  if (missing) {
    fprintf(stderr, "this processor lacks %s\n", missing);
    return 1;
  }

  /* The ring has radii 1 and 2. The function u is the first coordinate. */
  const double angle = 2 * acos(-1) / kElements;
  for (int e = 0; e < kElements; ++e)
    for (int v = 0; v < 4; ++v) {
      const int outer = v % 2, spoke = (e + v / 2) % kElements;
      coordinates[e][v][0] = (1 + outer) * cos(spoke * angle);
      coordinates[e][v][1] = (1 + outer) * sin(spoke * angle);
      map[e][v] = 2 * spoke + outer;
      x[map[e][v]] = coordinates[e][v][0];
    }

  const diffusion_stiffness_cells_setup_arguments setup = {
      .coordinates = {.data = coordinates}, .stored = {.data = stored}};
  diffusion_stiffness_cells_setup(&setup, scratch, 0, kElements);

  /* Through a map a kernel adds to y, and the elements can come in pieces. */
  const diffusion_stiffness_cells_apply_arguments apply = {
      .in_u = {.data = x, .map = &map[0][0]},
      .out_v = {.data = y, .map = &map[0][0]},
      .stored = {.data = stored}};
  diffusion_stiffness_cells_apply(&apply, scratch, 0, 17);
  diffusion_stiffness_cells_apply(&apply, scratch, 17, kElements);

  double energy = 0;
  for (int i = 0; i < kDofs; ++i)
    energy += x[i] * y[i];
  printf("integral of |grad u|^2:  %.10f\n", energy);
  printf("area of the mesh:        %.10f\n", 1.5 * kElements * sin(angle));
  return 0;
}
