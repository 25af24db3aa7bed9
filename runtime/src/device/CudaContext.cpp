// A GPU's primary context, which the CUDA runtime and its libraries share.

#include "device/CudaContext.h"

#include "base/Error.h"

namespace nek::cuda {

PrimaryContext::PrimaryContext(int ordinal) : driver(loadDriver()) {
  int count = 0;
  check(driver.cuDeviceGetCount(&count), "count the devices");
  if (ordinal >= count)
    fail(NEK_ERROR_UNSUPPORTED, "there is no CUDA device `cuda:", ordinal,
         "`: the driver sees ", count, ", numbered from 0");
  check(driver.cuDeviceGet(&device, ordinal), "find the device");
  check(driver.cuDevicePrimaryCtxRetain(&context, device), "open the device");
}

PrimaryContext::~PrimaryContext() { driver.cuDevicePrimaryCtxRelease(device); }

void PrimaryContext::check(CUresult result, const char *action,
                           const char *subject) const {
  if (result != CUDA_SUCCESS)
    fail(result == CUDA_ERROR_OUT_OF_MEMORY ? NEK_ERROR_MEMORY
                                            : NEK_ERROR_DEVICE,
         "cannot ", action, subject, ": ", describe(driver, result));
}

int PrimaryContext::attribute(CUdevice_attribute which) const {
  int value = 0;
  check(driver.cuDeviceGetAttribute(&value, which, device), "query the device");
  return value;
}

int PrimaryContext::driverVersion() const {
  int version = 0;
  check(driver.cuDriverGetVersion(&version), "query the driver");
  return version;
}

} // namespace nek::cuda
