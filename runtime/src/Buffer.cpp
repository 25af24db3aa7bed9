// Memory on a device, with an owner.

#include "Buffer.h"

#include "Error.h"

namespace nek {

/// Beyond any address space, and far enough from overflow to be rounded up.
static constexpr int64_t kMaxBytes = int64_t{1} << 60;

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

} // namespace nek
