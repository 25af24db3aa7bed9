// Runs a module's kernels that map coordinates to det J or to nodes.

#ifndef NEK_RUNTIME_GEOMETRY_GEOMETRYKERNEL_H
#define NEK_RUNTIME_GEOMETRY_GEOMETRYKERNEL_H

#include "device/Device.h"

#include <array>

namespace nek {

/// A kernel of (coordinates, output). These run on the host, for any device.
class GeometryKernel {
public:
  /// Elements per launch, which bounds the output's size.
  static constexpr int64_t kChunk = 256;

  GeometryKernel(const nek_module &module, const nek_kernel &kernel)
      : kernel(kernel), host(openCpu(module, kernel.scratch_bytes)) {}

  void run(const double *coordinates, double *output, int64_t stride,
           int64_t count) const {
    std::array<nek_array, 2> arguments = {};
    arguments[0].data = const_cast<double *>(coordinates);
    arguments[1].data = output;
    arguments[1].stride = stride;
    host->launch(kernel, arguments.data(), 0, count, /*thread=*/0,
                 /*condition=*/nullptr);
  }

private:
  const nek_kernel &kernel;
  std::unique_ptr<Device> host;
};

} // namespace nek

#endif // NEK_RUNTIME_GEOMETRY_GEOMETRYKERNEL_H
