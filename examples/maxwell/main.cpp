// Maxwell's equations in a cavity, in the precision of the kernels.

#include "Checks.h"
#include "Picture.h"
#include "RungeKutta.h"
#include "maxwell.h"

using namespace example;

template <class Real>
static void solve(const Options &options) {
  Context context(maxwell_module, options);
  const std::valarray<Real> initial = context.apply<Real>("exact");
  std::valarray<Real> fields = initial;
  rungeKutta(context, options, fields);

  context.setParam("t", {options.time});
  reportError(context, fields);
  reportChanges(context, {"magnetic_flux", "energy"}, initial, fields);
  writePicture(context, options, {{"E", 3}, {"H", 3}}, fields);
}

int main(int argc, char **argv) {
  const bool isSingle = maxwell_module.value_bytes == sizeof(float);
  return run(argc, argv, {.mesh = MESH, .cells = 6, .time = 1},
             isSingle ? solve<float> : solve<double>);
}
