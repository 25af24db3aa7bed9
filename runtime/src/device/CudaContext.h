// A GPU's primary context, which the CUDA runtime and its libraries share.

#ifndef NEK_RUNTIME_DEVICE_CUDACONTEXT_H
#define NEK_RUNTIME_DEVICE_CUDACONTEXT_H

#include "device/CudaDriver.h"

namespace nek::cuda {

class PrimaryContext {
public:
  /// Fails unless there is a driver, and a device with this ordinal.
  explicit PrimaryContext(int ordinal);
  PrimaryContext(const PrimaryContext &) = delete;
  PrimaryContext &operator=(const PrimaryContext &) = delete;
  ~PrimaryContext();

  /// Makes a driver call in this context, and leaves the thread's current
  /// context as it was. A capture in global mode would forbid every thread to
  /// allocate or wait, so the call is made in relaxed mode: no graph depends on
  /// it, since libnek refuses such calls while its own stream is captured.
  template <typename... Parameters, typename... Arguments>
  CUresult call(CUresult (*Driver::*function)(Parameters...),
                Arguments... arguments) const noexcept {
    if (CUresult failure = driver.cuCtxPushCurrent(context))
      return failure;
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    CUresult result = driver.cuThreadExchangeStreamCaptureMode(&mode);
    if (result == CUDA_SUCCESS) {
      result = (driver.*function)(arguments...);
      driver.cuThreadExchangeStreamCaptureMode(&mode);
    }
    CUcontext popped = nullptr;
    driver.cuCtxPopCurrent(&popped);
    return result;
  }

  /// Fails unless the result is success: "cannot <action><subject>: why".
  void check(CUresult result, const char *action,
             const char *subject = "") const;

  int attribute(CUdevice_attribute which) const;
  /// The latest CUDA that the driver supports: 12080 for 12.8.
  int driverVersion() const;

private:
  const Driver &driver;
  CUdevice device = 0;
  CUcontext context = nullptr;
};

} // namespace nek::cuda

#endif // NEK_RUNTIME_DEVICE_CUDACONTEXT_H
