// The calls of the CUDA driver that a program beside libnek would make.

#include "Cuda.h"

#include <memory>

#include <dlfcn.h>

namespace nekc::pack {

void *findInDriver(const char *symbol) {
  static void *const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  return driver ? dlsym(driver, symbol) : nullptr;
}

void usePrimaryContext() {
  void *context = nullptr;
  callCuda("cuDevicePrimaryCtxRetain", &context, 0);
  callCuda("cuCtxPushCurrent_v2", context);
}

static void destroy(const char *symbol, void *handle) noexcept {
  reinterpret_cast<int (*)(void *)>(findInDriver(symbol))(handle);
}

Stream::~Stream() { destroy("cuStreamDestroy_v2", handle); }

std::function<void()> Stream::capture(const std::function<void()> &work) const {
  void *graph = nullptr, *executable = nullptr;
  callCuda("cuStreamBeginCapture_v2", handle, /*global*/ 0);
  try {
    work();
  } catch (...) {
    tryCuda("cuStreamEndCapture", handle, &graph);
    throw;
  }
  callCuda("cuStreamEndCapture", handle, &graph);
  callCuda("cuGraphInstantiateWithFlags", &executable, graph, 0ULL);
  destroy("cuGraphDestroy", graph);
  const std::shared_ptr<void> owner(
      executable, [](void *old) { destroy("cuGraphExecDestroy", old); });
  return [owner, this] { callCuda("cuGraphLaunch", owner.get(), handle); };
}

} // namespace nekc::pack
