// The calls of the CUDA driver that a program beside libnek would make.

#ifndef NEKC_TEST_GPU_CUDA_H
#define NEKC_TEST_GPU_CUDA_H

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>

namespace nekc::pack {

/// Null if the driver has no such function.
void *findInDriver(const char *symbol);

/// Gives the CUresult. The arguments have the types of the parameters.
template <typename... Arguments>
int tryCuda(const char *symbol, Arguments... arguments) {
  void *function = findInDriver(symbol);
  if (!function)
    throw std::runtime_error(std::string("the driver has no ") + symbol);
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

template <typename... Arguments>
void callCuda(const char *symbol, Arguments... arguments) {
  if (int result = tryCuda(symbol, arguments...))
    throw std::runtime_error(std::string(symbol) + " fails with CUDA error " +
                             std::to_string(result));
}

/// Makes the first device's primary context current on this thread, for good.
void usePrimaryContext();

/// It is not ordered with the default stream.
class Stream {
public:
  Stream() { callCuda("cuStreamCreate", &handle, /*non-blocking*/ 1U); }
  Stream(const Stream &) = delete;
  Stream &operator=(const Stream &) = delete;
  ~Stream();

  /// Captures `work` in global mode, and gives a function that replays it.
  std::function<void()> capture(const std::function<void()> &work) const;

  void wait() const { callCuda("cuStreamSynchronize", handle); }
  bool isIdle() const { return tryCuda("cuStreamQuery", handle) == 0; }

  void *handle = nullptr;
};

} // namespace nekc::pack

#endif // NEKC_TEST_GPU_CUDA_H
