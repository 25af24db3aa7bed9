// Memory on a device, with an owner.

#include "device/Buffer.h"

#include "base/Error.h"

namespace nek {

/// Beyond any address space, and far enough from overflow to be rounded up.
static constexpr int64_t kMaxBytes = int64_t{1} << 60;

bool overlap(std::span<const std::byte> a, std::span<const std::byte> b) {
  auto aBegin = reinterpret_cast<uintptr_t>(a.data());
  auto bBegin = reinterpret_cast<uintptr_t>(b.data());
  return std::max(aBegin, bBegin) <
         std::min(aBegin + a.size(), bBegin + b.size());
}

void Buffer::resize(Device &device, int64_t count, int64_t valueBytes) {
  if (count == 0 || valueBytes == 0) {
    memory.reset();
    return;
  }
  if (count > kMaxBytes / valueBytes)
    fail(NEK_ERROR_MEMORY, "out of memory on `", device.name,
         "`: cannot allocate more than ", kMaxBytes, " bytes");
  int64_t wanted = count * valueBytes;
  if (wanted == bytes())
    return;
  void *fresh = device.allocate(wanted);
  if (!fresh)
    fail(NEK_ERROR_MEMORY, "out of memory on `", device.name,
         "`: cannot allocate ", wanted, " bytes");
  memory = {fresh, Release{&device, wanted}};
}

void Buffer::assignReals(Device &device, std::span<const double> values,
                         int64_t valueBytes) {
  if (valueBytes == sizeof(double))
    assign(device, values);
  else
    assign(device, std::vector<float>(values.begin(), values.end()));
}

} // namespace nek
