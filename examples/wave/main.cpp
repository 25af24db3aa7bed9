// The wave equation on tetrahedra and curved prisms.

#include "Checks.h"
#include "Picture.h"
#include "RungeKutta.h"
#include "wave.h"

using namespace example;

static void solve(const Options &options) {
  Context context(wave_module, options);
  const Vector initial = context.apply("exact");
  Vector state = initial;
  rungeKutta(context, options, state);

  context.setParam("t", {options.time});
  reportError(context, state);
  reportChanges(context, {"momentum", "energy"}, initial, state);
  writePicture(context, options, {{"u", 1}, {"w", 3}}, state);
}

int main(int argc, char **argv) {
  return run(argc, argv, {.mesh = MESH, .cells = 4, .warp = 0.1, .time = 0.75},
             solve);
}
