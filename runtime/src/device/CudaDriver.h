// The CUDA driver, declared here so that building libnek needs no toolkit.

#ifndef NEK_RUNTIME_DEVICE_CUDADRIVER_H
#define NEK_RUNTIME_DEVICE_CUDADRIVER_H

#include <cstddef>
#include <string>

namespace nek::cuda {

// NOLINTBEGIN(readability-identifier-naming,performance-enum-size,bugprone-*)
using CUdevice = int;
using CUdeviceptr = unsigned long long;
using CUcontext = struct Context *;
using CUmodule = struct Module *;
using CUfunction = struct Function *;
using CUstream = struct Stream *;
enum CUresult : unsigned;
enum CUdevice_attribute : unsigned;
enum CUfunction_attribute : unsigned;
enum CUpointer_attribute : unsigned;
enum CUstreamCaptureMode : unsigned;
enum CUstreamCaptureStatus : unsigned;

#define NEK_CUDA_CONSTANT(type, name, value) inline constexpr type name{value};
#include "device/CudaDriver.def"

struct Driver {
#define NEK_CUDA_CALL(name, symbol, parameters) CUresult(*name) parameters;
#include "device/CudaDriver.def"
};
// NOLINTEND(readability-identifier-naming,performance-enum-size,bugprone-*)

/// Loads and initialises libcuda.so.1 at the first call that succeeds.
const Driver &loadDriver();

/// The driver's words for a result, and its number.
std::string describe(const Driver &driver, CUresult result);

} // namespace nek::cuda

#endif // NEK_RUNTIME_DEVICE_CUDADRIVER_H
