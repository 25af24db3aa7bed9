// Instantiates MFEM's mass kernels.
#include "Kernels.h"

#include <fem/integ/bilininteg_mass_kernels.hpp>

void peer::replaceMassKernels() { replaceKernels<mfem::MassIntegrator>(); }
