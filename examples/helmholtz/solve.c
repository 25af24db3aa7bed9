/* Solves helmholtz.nek's problem by conjugate gradients, on a warped mesh. */

#include "helmholtz.h"
#include "nek.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* The degree that helmholtz.nek was compiled for. */
#ifndef P
#define P 4
#endif

enum {
  kCells = 12, /* along each side of the cube */
  kElements = kCells * kCells * kCells,
  kNodes = kCells * P + 1, /* along each side of the cube */
  kDofs = kNodes * kNodes * kNodes,
  kLocalDofs = (P + 1) * (P + 1) * (P + 1),
  kMaxIterations = 10000
};

static void check(int status) {
  if (status != NEK_SUCCESS) {
    fprintf(stderr, "%s\n", nek_last_error());
    exit(EXIT_FAILURE);
  }
}

/* Where point `index` of element e lies in the cube's lattice, if an element is
   `step` points wide. The first direction always runs fastest. */
static void locate(int e, int step, int index, int point[3]) {
  for (int d = 0; d < 3; ++d, e /= kCells, index /= step + 1)
    point[d] = e % kCells * step + index % (step + 1);
}

/* Gives each element's eight vertices. The warp vanishes on the boundary. */
static void setVertices(nek_context *context) {
  static double vertices[kElements][8][3];
  for (int e = 0; e < kElements; ++e)
    for (int v = 0; v < 8; ++v) {
      int point[3];
      locate(e, 1, v, point);
      double warp = 4;
      for (int d = 0; d < 3; ++d)
        warp *= (double)point[d] * (kCells - point[d]) / (kCells * kCells);
      for (int d = 0; d < 3; ++d)
        vertices[e][v][d] = (double)point[d] / kCells + warp;
    }
  check(nek_set_block(context, "cells", kElements, &vertices[0][0][0],
                      kElements * 8 * 3));
}

/* Neighbours give the nodes that they share one number, so u is continuous. */
static void setMap(nek_context *context) {
  static int32_t map[kElements * kLocalDofs];
  for (int e = 0; e < kElements; ++e)
    for (int i = 0; i < kLocalDofs; ++i) {
      int node[3];
      locate(e, P, i, node);
      map[e * kLocalDofs + i] = node[0] + kNodes * (node[1] + kNodes * node[2]);
    }
  check(nek_set_map(context, "cells", "V", map, kElements * kLocalDofs, kDofs));
}

static double dot(const double *a, const double *b) {
  double sum = 0;
  for (int i = 0; i < kDofs; ++i)
    sum += a[i] * b[i];
  return sum;
}

/* Solves A u = b from u = 0, and returns the number of iterations. */
static int solve(nek_context *context, const double *b, double *u) {
  static double r[kDofs], p[kDofs], ap[kDofs];
  for (int i = 0; i < kDofs; ++i)
    r[i] = p[i] = b[i];
  double rr = dot(r, r);
  const double goal = 1e-20 * rr;
  int iterations = 0;
  for (; rr > goal && iterations < kMaxIterations; ++iterations) {
    check(nek_apply(context, "helmholtz", p, ap));
    const double alpha = rr / dot(p, ap), previous = rr;
    for (int i = 0; i < kDofs; ++i) {
      u[i] += alpha * p[i];
      r[i] -= alpha * ap[i];
    }
    rr = dot(r, r);
    const double beta = rr / previous;
    for (int i = 0; i < kDofs; ++i)
      p[i] = r[i] + beta * p[i];
  }
  return iterations;
}

/* The DoFs that the operator alone gets through in a second. */
static double throughput(nek_context *context, const double *x, double *y) {
  const int repeats = 100;
  const clock_t start = clock();
  for (int i = 0; i < repeats; ++i)
    check(nek_apply(context, "helmholtz", x, y));
  return (double)kDofs * repeats * CLOCKS_PER_SEC / (double)(clock() - start);
}

int main(void) {
  static double b[kDofs], u[kDofs];
  const double lambda = 2.5;
  double squaredError;

  nek_context *context;
  check(nek_create(&helmholtz_module, "cpu", &context));
  setVertices(context);
  setMap(context);
  check(nek_set_param(context, "lambda", &lambda, 1));

  check(nek_apply(context, "load", NULL, b));
  const int iterations = solve(context, b, u);
  check(nek_apply(context, "squared_error", u, &squaredError));

  printf("mesh:        %d hexahedra of degree %d, %d DoFs\n", kElements, P,
         kDofs);
  printf("iterations:  %d\n", iterations);
  printf("L2 error:    %.2e\n", sqrt(squaredError));
  printf("throughput:  %.1f million DoFs/s\n", throughput(context, u, b) / 1e6);
  nek_destroy(context);
  return iterations < kMaxIterations ? EXIT_SUCCESS : EXIT_FAILURE;
}
