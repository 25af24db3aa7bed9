// Memory on a device, with an owner.

#ifndef NEK_RUNTIME_DEVICE_BUFFER_H
#define NEK_RUNTIME_DEVICE_BUFFER_H

#include "device/Device.h"

#include <ranges>
#include <span>
#include <vector>

namespace nek {

bool overlap(std::span<const std::byte> a, std::span<const std::byte> b);

/// It is not initialised, and moves only when its size changes.
class Buffer {
public:
  /// A new size loses the contents. A failure changes nothing.
  void resize(Device &device, int64_t count, int64_t valueBytes);

  /// Becomes a copy of host memory. A failure to allocate changes nothing.
  template <std::ranges::contiguous_range Range>
  void assign(Device &device, const Range &values) {
    resize(device, std::ssize(values), sizeof(*values.data()));
    if (memory)
      device.copy(data(), values.data(), bytes());
  }

  template <std::ranges::contiguous_range Range>
  static Buffer copyOf(Device &device, const Range &values) {
    Buffer buffer;
    buffer.assign(device, values);
    return buffer;
  }

  /// As `assign`, with the values rounded to floats if `valueBytes` says so.
  void assignReals(Device &device, std::span<const double> values,
                   int64_t valueBytes);

  /// A copy in host memory.
  template <typename T>
  std::vector<T> read() const {
    std::vector<T> values(bytes() / sizeof(T));
    if (memory)
      memory.get_deleter().device->copy(values.data(), data(), bytes());
    return values;
  }

  template <typename T = std::byte>
  T *data() const {
    return static_cast<T *>(memory.get());
  }

  int64_t bytes() const { return memory ? memory.get_deleter().bytes : 0; }

private:
  struct Release {
    void operator()(void *memory) const { device->release(memory, bytes); }

    Device *device;
    int64_t bytes;
  };

  std::unique_ptr<void, Release> memory = {nullptr, Release()};
};

/// A buffer's values for the host, until it changes. Only a GPU's are copied.
template <typename T>
class HostView : public std::span<const T> {
public:
  HostView(const Device &device, const Buffer &buffer)
      : copy(device.isGpu ? buffer.read<T>() : std::vector<T>()) {
    std::span<const T>::operator=(
        {device.isGpu ? copy.data() : buffer.data<T>(),
         buffer.bytes() / sizeof(T)});
  }
  HostView(HostView &&) = default;

private:
  std::vector<T> copy;
};

} // namespace nek

#endif // NEK_RUNTIME_DEVICE_BUFFER_H
