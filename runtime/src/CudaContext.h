// A GPU's primary context, which the CUDA runtime and its libraries share.

#ifndef NEK_RUNTIME_CUDACONTEXT_H
#define NEK_RUNTIME_CUDACONTEXT_H

#include "CudaDriver.h"

namespace nek::cuda {

class PrimaryContext {
public:
  /// Fails unless there is a driver, and a device with this ordinal.
  explicit PrimaryContext(int ordinal);
  PrimaryContext(const PrimaryContext &) = delete;
  PrimaryContext &operator=(const PrimaryContext &) = delete;
  ~PrimaryContext();

  /// Makes a driver call in this context, and leaves the thread's current
  /// context as it was.
  template <typename... Parameters, typename... Arguments>
  CUresult call(CUresult (*Driver::*function)(Parameters...),
                Arguments... arguments) const noexcept {
    if (CUresult failure = driver.cuCtxPushCurrent(context))
      return failure;
    CUresult result = (driver.*function)(arguments...);
    CUcontext popped = nullptr;
    driver.cuCtxPopCurrent(&popped);
    return result;
  }

  /// Fails unless the result is success: "cannot <action><subject>: why".
  void check(CUresult result, const char *action,
             const char *subject = "") const;

  int attribute(CUdevice_attribute which) const;

private:
  const Driver &driver;
  CUdevice device = 0;
  CUcontext context = nullptr;
};

} // namespace nek::cuda

#endif // NEK_RUNTIME_CUDACONTEXT_H
