/* Applies strip.nek to u = x + 2y on the unit square, which is cut into one row
   of skewed quads. Fails unless the results agree with their closed forms.
   With LIBNEK defined it goes through libnek, and else calls the kernels. */

/* NOLINTNEXTLINE: this is how to ask for posix_memalign. */
#define _POSIX_C_SOURCE 200112L

#include "strip.h"

#include <math.h>
#include <stdio.h>

typedef strip_real real;

enum { kElements = 37, kLocal = 9, kDofs = 3 * (2 * kElements + 1) };

static double coordinates[kElements][4][2];
static int32_t numbering[kElements * kLocal];
static real x[kElements * kLocal], y[kElements * kLocal];
static int failures;

#ifdef LIBNEK
#include "nek.h"

static void apply(int isGrowth, const int32_t *map) {
  nek_context *context = NULL;
  if (nek_create(&strip_module, "cpu", &context) ||
      nek_set_block(context, "cells", kElements, **coordinates,
                    8 * kElements) ||
      (map &&
       nek_set_map(context, "cells", "V", map, kElements * kLocal, kDofs)) ||
      nek_apply(context, isGrowth ? "growth" : "stiffness", x, y)) {
    puts(nek_last_error());
    exit(1);
  }
  nek_destroy(context);
}
#else
/* Exactly as large as the header asks, so that a sanitiser sees any overrun. */
static void *allocate(size_t bytes) {
  void *memory = NULL;
  if (posix_memalign(&memory, NEK_ALIGNMENT, bytes) != 0)
    exit(1);
  return memory;
}

#define APPLY(stem)                                                            \
  do {                                                                         \
    const size_t padded =                                                      \
        (kElements + stem##_width - 1) / stem##_width * stem##_width;          \
    void *stored = allocate(padded * stem##_stored_values * sizeof(real));     \
    const stem##_setup_arguments setup = {                                     \
        .coordinates = {.data = coordinates}, .stored = {.data = stored}};     \
    const stem##_apply_arguments arguments = {                                 \
        .in_u = {.data = x, .map = map},                                       \
        .out_v = {.data = y, .map = map},                                      \
        .stored = {.data = stored}};                                           \
    void *first = allocate(stem##_setup_scratch_bytes);                        \
    void *second = allocate(stem##_apply_scratch_bytes);                       \
    stem##_setup(&setup, first, 0, kElements);                                 \
    stem##_apply(&arguments, second, 0, 11);                                   \
    stem##_apply(&arguments, second, 11, kElements);                           \
    free(stored), free(first), free(second);                                   \
  } while (0)

static void apply(int isGrowth, const int32_t *map) {
  memset(y, 0, sizeof y);
  if (isGrowth)
    APPLY(strip_growth_cells);
  else
    APPLY(strip_stiffness_cells);
}
#endif

static void expect(const char *what, double value, double exact) {
  /* Sums of terms up to about 500, where thin elements have large entries. */
  const double tolerance = sizeof(real) == sizeof(float) ? 5e-4 : 1e-12;
  if (!(fabs(value - exact) <= tolerance)) {
    printf("%s is %.17g, not %.17g\n", what, value, exact);
    ++failures;
  }
}

/* The x of a cut, at a height. */
static double cut(int index, double height) {
  const int isInside = index > 0 && index < kElements;
  return (index + isInside * 0.4 * sin(index + 3 * height)) / kElements;
}

static void run(const int32_t *map) {
  for (int e = 0; e < kElements; ++e) {
    for (int v = 0; v < 4; ++v) {
      const int height = v / 2;
      coordinates[e][v][0] = cut(e + v % 2, height);
      coordinates[e][v][1] = height;
    }
    for (int i = 0; i < kLocal; ++i) {
      const int column = i % 3, row = i / 3;
      const double s = column / 2.0, t = row / 2.0;
      const double left = (1 - t) * cut(e, 0) + t * cut(e, 1),
                   right = (1 - t) * cut(e + 1, 0) + t * cut(e + 1, 1);
      const int entry = e * kLocal + i;
      numbering[entry] = 3 * (2 * e + column) + row;
      x[map ? map[entry] : entry] = (1 - s) * left + s * right + 2 * t;
    }
  }
  const int size = map ? kDofs : kElements * kLocal;

  double energy = 0, total = 0;
  apply(0, map);
  for (int i = 0; i < size; ++i)
    energy += (double)x[i] * y[i];
  expect("the integral of |grad u|^2", energy, 5);
  for (int i = 4; map && i < kDofs - 3; i += 3)
    expect("the Laplacian at an inner node", y[i], 0);

  apply(1, map);
  for (int i = 0; i < size; ++i)
    total += y[i];
  expect("the integral of exp(u)", total, expm1(1) * expm1(2) / 2);
}

int main(void) {
  run(NULL);
  run(numbering);
  printf("%s in f%d: %d failures\n", nek_best_variant(&strip_module)->cpu,
         (int)(8 * sizeof(real)), failures);
  return failures != 0;
}
