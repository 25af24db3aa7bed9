// Incompressible flow by velocity correction, of second order in time.

#include "Checks.h"
#include "ConjugateGradients.h"
#include "Picture.h"
#include "navier-stokes.h"

using namespace example;

/// The first step has no state before it, and is of first order.
static void setScheme(Context &context, bool isFirst) {
  context.setParam("gamma", {isFirst ? 1 : 1.5});
  context.setParam("alpha", isFirst ? Vector{1, 0} : Vector{2, -0.5});
  context.setParam("beta", isFirst ? Vector{1, 0} : Vector{2, -1});
}

static void solve(const Options &options) {
  Context context(navier_stokes_module, options);
  context.makeContinuous("V");
  context.makeContinuous("Q");
  context.setParam("dt", {options.time / options.steps});
  setScheme(context, /*isFirst=*/false);
  ConjugateGradients poisson(context, "poisson");
  ConjugateGradients helmholtz(context, "helmholtz");
  poisson.tolerance = 1e-8;

  // A modal basis has no nodes to interpolate at, so project.
  const Vector moments = context.apply("mass_rhs");
  Vector u(moments.size()), p(context.apply("poisson_diagonal").size());
  ConjugateGradients(context, "mass").solve(moments, u);

  Vector before = u;
  for (int step = 0; step < options.steps; ++step) {
    showProgress("step", step, options.steps);
    if (step < 2)
      setScheme(context, /*isFirst=*/step == 0);
    context.setField("before", before);
    context.setField("now", u);
    before = u;
    poisson.solve(context.apply("poisson_rhs"), p);
    context.setField("pressure", p);
    helmholtz.solve(context.apply("helmholtz_rhs"), u);
  }

  context.setParam("t", {options.time});
  reportError(context, u);
  report("L2 error of grad(p)",
         std::sqrt(context.integrate("squared_pressure_error", p)));
  writePicture(context, options,
               {{"velocity", 2}, {"pressure", 1}, {"vorticity", 1}}, u);
}

int main(int argc, char **argv) {
  return run(argc, argv,
             {.mesh = MESH, .cells = 8, .warp = 0.05, .time = 1, .steps = 200},
             solve);
}
