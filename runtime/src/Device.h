// Where kernels run: all that is done to their memory, and their launch. The
// device is the CPU.

#ifndef NEK_RUNTIME_DEVICE_H
#define NEK_RUNTIME_DEVICE_H

#include "nek_module.h"

#include <memory>
#include <span>

namespace nek {

/// Memory for kernels, aligned to NEK_ALIGNMENT and not initialised.
class Buffer {
public:
  /// A new size loses the contents. A failure changes nothing.
  void resize(int64_t count, int64_t valueBytes);

  /// Becomes a copy of host memory. A failure changes nothing.
  template <typename T>
  void assign(std::span<const T> values) {
    resize(std::ssize(values), sizeof(T));
    upload(values.data());
  }

  template <typename T = void>
  T *data() const {
    return static_cast<T *>(memory.get());
  }

private:
  struct Release {
    void operator()(void *memory) const;

    /// The pages that hold a large buffer; empty for a small one.
    std::span<std::byte> mapping;
  };
  using Memory = std::unique_ptr<void, Release>;

  static Memory allocate(int64_t bytes);
  void upload(const void *host);

  Memory memory = {nullptr, Release()};
  int64_t bytes = 0;
};

class Device {
public:
  /// Fails unless the module can run on the device of this name.
  Device(const nek_module &module, const char *name);

  /// Runs a kernel on elements [0, count).
  void launch(const nek_kernel &kernel, const nek_array *arguments,
              int64_t count) const {
    kernel.function(arguments, scratch.data(), 0, count);
  }

  static void zero(double *values, int64_t count);

  /// Sets `*total` to the sum of the values, or adds that to it.
  static void sum(const double *values, int64_t count, double *total, bool add);

private:
  Buffer scratch;
};

} // namespace nek

#endif // NEK_RUNTIME_DEVICE_H
