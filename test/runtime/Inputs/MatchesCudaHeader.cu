// Compiles only if libnek's declarations of the driver agree with cuda.h.

#include "device/CudaDriver.h"

#include <cuda.h>

#include <string_view>
#include <type_traits>

#define SPELL(name) #name
#define NEK_CUDA_CALL(name, symbol, parameters)                                \
  static_assert(std::string_view(SPELL(name)) == #symbol);                     \
  static_assert(std::is_same_v<decltype(symbol), CUresult parameters>);
#define NEK_CUDA_CONSTANT(type, name, value)                                   \
  static_assert(std::is_same_v<decltype(name), type> && name == (value));      \
  static_assert(sizeof(type) == sizeof(nek::cuda::type));
#include "device/CudaDriver.def"

static_assert(std::is_same_v<CUdevice, nek::cuda::CUdevice>);
static_assert(std::is_same_v<CUdeviceptr, nek::cuda::CUdeviceptr>);
static_assert(std::is_pointer_v<CUcontext> && std::is_pointer_v<CUmodule> &&
              std::is_pointer_v<CUfunction> && std::is_pointer_v<CUstream>);
