// Instantiates MFEM's diffusion kernels.
#include "Kernels.h"

#include <fem/integ/bilininteg_diffusion_kernels.hpp>

void peer::replaceDiffusionKernels() {
  replaceKernels<mfem::DiffusionIntegrator>();
}
