/* Follows a front that steepens and then relaxes. Each step takes the lowest
   degree that resolves it, and compiles that degree's kernels if it has to.
   usage: adapt front.nek */

#include "nek_jit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { kCells = 8, kElements = kCells * kCells, kMaxDegree = 12, kSteps = 7 };

static const double kTolerance = 1e-4;

typedef struct Level {
  nek_jit *jit;
  nek_context *context;
} Level;

static void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  exit(EXIT_FAILURE);
}

static void check(int status) {
  if (status != NEK_SUCCESS)
    fail(nek_last_error());
}

/* The unit square. */
static void setMesh(nek_context *context) {
  static double vertices[kElements][4][2];
  for (int e = 0; e < kElements; ++e)
    for (int v = 0; v < 4; ++v) {
      const int column = e % kCells + v % 2, row = e / kCells + v / 2;
      vertices[e][v][0] = (double)column / kCells;
      vertices[e][v][1] = (double)row / kCells;
    }
  check(nek_set_block(context, "cells", kElements, &vertices[0][0][0],
                      kElements * 4 * 2));
}

static Level createLevel(const char *path, int degree) {
  Level level;
  char define[32];
  snprintf(define, sizeof define, "P=%d", degree);
  const char *options[] = {"-D", define, NULL};
  if (nek_jit_compile(path, NULL, options, &level.jit) != NEK_SUCCESS)
    fail(nek_jit_diagnostics());
  check(nek_create(nek_jit_module(level.jit), "cpu", &level.context));

  setMesh(level.context);
  printf("  degree %d %s\n", degree,
         nek_jit_was_cached(level.jit) ? "came from the cache" : "is compiled");
  return level;
}

static double projectionError(nek_context *context, double steepness) {
  static double u[kElements * (kMaxDegree + 1) * (kMaxDegree + 1)];
  double squared;
  check(nek_set_param(context, "steepness", &steepness, 1));
  check(nek_apply(context, "project", NULL, u));
  check(nek_apply(context, "squared_error", u, &squared));
  return sqrt(squared);
}

int main(int argc, char **argv) {
  if (argc != 2)
    fail("usage: adapt front.nek");
  Level levels[kMaxDegree + 1] = {0};
  int degree = 2;
  for (int step = 0; step < kSteps; ++step) {
    const double steepness = 12 - 3.5 * abs(step - kSteps / 2);
    double error;
    /* Try the degree below the last step's, and go up from there. */
    for (degree = degree > 2 ? degree - 1 : 2;; ++degree) {
      if (degree > kMaxDegree)
        fail("the mesh is too coarse for this front");
      if (!levels[degree].jit)
        levels[degree] = createLevel(argv[1], degree);
      error = projectionError(levels[degree].context, steepness);
      if (error < kTolerance)
        break;
    }
    printf("steepness %4.1f: degree %d, error %.1e\n", steepness, degree,
           error);
  }

  for (int p = 0; p <= kMaxDegree; ++p) {
    nek_destroy(levels[p].context);
    nek_jit_destroy(levels[p].jit);
  }
  return EXIT_SUCCESS;
}
