// The nekc command, as a function.

#ifndef NEKC_TOOLS_COMMAND_H
#define NEKC_TOOLS_COMMAND_H

#include "backend/cuda/GpuImage.h"

namespace nekc {

/// All that `main` does. Returns the exit status.
int runCommand(int argc, char **argv, GpuBackEnd &backEnd);

} // namespace nekc

#endif // NEKC_TOOLS_COMMAND_H
