// A vortex in a compressible gas.

#include "Checks.h"
#include "Picture.h"
#include "RungeKutta.h"
#include "euler.h"

using namespace example;

static void solve(const Options &options) {
  Context context(euler_module, options);
  const Vector start = context.apply("exact");
  Vector gas = start;
  rungeKutta(context, options, gas);

  context.setParam("t", {options.time});
  reportError(context, gas);
  reportChanges(context, {"mass", "momentum_x", "momentum_y", "energy"}, start,
                gas);
  writePicture(context, options,
               {{"density", 1}, {"velocity", 2}, {"pressure", 1}}, gas);
}

int main(int argc, char **argv) {
  return run(argc, argv, {.mesh = MESH, .cells = 24, .warp = 0.05, .time = 4},
             solve);
}
