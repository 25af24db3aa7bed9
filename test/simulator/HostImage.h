// A GPU back end whose image is host code, for the stand-in driver.

#ifndef NEKC_SIMULATOR_HOSTIMAGE_H
#define NEKC_SIMULATOR_HOSTIMAGE_H

#include "backend/cuda/GpuImage.h"

namespace nekc::simulator {

/// Needs no toolkit.
GpuBackEnd buildHostImage;

} // namespace nekc::simulator

#endif // NEKC_SIMULATOR_HOSTIMAGE_H
