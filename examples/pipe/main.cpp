// A Helmholtz problem on a curved mesh of all four shapes.

#include "Checks.h"
#include "ConjugateGradients.h"
#include "Picture.h"
#include "pipe.h"

using namespace example;

static void solve(const Options &options) {
  Context context(pipe_module, options);
  context.makeContinuous("V");

  // u starts with the boundary's values, and the solver changes only the rest.
  const std::vector<int32_t> boundary = context.getBoundaryDofs("V");
  const Vector exact = context.apply("exact");
  Vector u(exact.size());
  for (int32_t dof : boundary)
    u[dof] = exact[dof];
  Vector b = context.apply("load") - context.apply("helmholtz", u);
  for (int32_t dof : boundary)
    b[dof] = u[dof];
  check(nek_constrain(context.get(), "helmholtz", boundary.data(),
                      boundary.size()));

  ConjugateGradients solver(context, "helmholtz");
  solver.showsProgress = true;
  reportCount("iterations", solver.solve(b, u));

  reportError(context, u);
  writePicture(context, options, {{"u", 1}}, u);
}

int main(int argc, char **argv) {
  return run(argc, argv, {.mesh = MESH, .cells = 4}, solve);
}
