// Finds the CUDA driver at run time.

#include "device/CudaDriver.h"

#include "base/Error.h"

#include <dlfcn.h>

namespace nek::cuda {

std::string describe(const Driver &driver, CUresult result) {
  const char *text = nullptr;
  driver.cuGetErrorString(result, &text);
  return std::string(text ? text : "unknown error") + " (CUDA error " +
         std::to_string(result) + ")";
}

template <typename Call>
static void resolve(void *library, const char *symbol, Call &call) {
  call = reinterpret_cast<Call>(dlsym(library, symbol));
  if (!call)
    fail(NEK_ERROR_UNSUPPORTED, "the CUDA driver is too old: it has no `",
         symbol, "`");
}

static Driver load() {
  // Never closed: the driver keeps threads of its own.
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    fail(NEK_ERROR_UNSUPPORTED, "there is no CUDA driver: ", dlerror());

  Driver driver = {};
#define NEK_CUDA_CALL(name, symbol, parameters)                                \
  resolve(library, #symbol, driver.name);
#include "device/CudaDriver.def"

  if (CUresult result = driver.cuInit(0))
    fail(NEK_ERROR_UNSUPPORTED,
         result == CUDA_ERROR_NO_DEVICE ? "there is no CUDA device: "
                                        : "the CUDA driver does not start: ",
         describe(driver, result));
  return driver;
}

const Driver &loadDriver() {
  static const Driver driver = load();
  return driver;
}

} // namespace nek::cuda
