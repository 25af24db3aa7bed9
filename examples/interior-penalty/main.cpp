// A Poisson problem on a discontinuous space.

#include "Checks.h"
#include "ConjugateGradients.h"
#include "Picture.h"
#include "interior-penalty.h"

using namespace example;

static void solve(const Options &options) {
  // The boundary conditions are terms of the form, on the mesh's named curves.
  Context context(interior_penalty_module, options);
  const Vector b = context.apply("load");
  Vector u(b.size());
  ConjugateGradients solver(context, "laplace");
  solver.showsProgress = true;
  reportCount("iterations", solver.solve(b, u));

  reportError(context, u);
  report("imbalance", context.integrate("imbalance", u));
  writePicture(context, options, {{"u", 1}}, u);
}

int main(int argc, char **argv) {
  return run(argc, argv, {.mesh = MESH, .cells = 8}, solve);
}
