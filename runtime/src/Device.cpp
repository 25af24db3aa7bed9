// The CPU as a device.

#include "Device.h"

#include "Error.h"
#include "Module.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <string_view>

#include <sys/mman.h>

namespace nek {

namespace {

constexpr int64_t kHugePageBytes = int64_t{2} << 20;

/// Beyond any address space, and far enough from overflow to be rounded up.
constexpr int64_t kMaxBytes = int64_t{1} << 60;

/// The rounding error grows with the logarithm of the count.
double pairwiseSum(const double *values, int64_t count) {
  constexpr int64_t kRun = 32;
  if (count <= kRun)
    return std::accumulate(values, values + count, 0.0);
  int64_t half = count / 2;
  return pairwiseSum(values, half) + pairwiseSum(values + half, count - half);
}

} // namespace

void Buffer::Release::operator()(void *memory) const {
  if (mapping.empty())
    std::free(memory);
  else
    munmap(mapping.data(), mapping.size());
}

Buffer::Memory Buffer::allocate(int64_t bytes) {
  if (bytes < kHugePageBytes)
    return {std::aligned_alloc(NEK_ALIGNMENT, roundUp(bytes, NEK_ALIGNMENT)),
            Release()};

  // Kernels stream through this memory, which is faster on huge pages. Only
  // untouched memory gets them, so it cannot come from the heap.
  size_t used = roundUp(bytes, kHugePageBytes);
  size_t mapped = used + kHugePageBytes;
  void *start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    return {nullptr, Release()};
  Release release{{static_cast<std::byte *>(start), mapped}};
  std::align(kHugePageBytes, used, start, mapped);
  madvise(start, used, MADV_HUGEPAGE);
  return {start, release};
}

void Buffer::resize(int64_t count, int64_t valueBytes) {
  if (count == 0 || valueBytes == 0) {
    *this = Buffer();
    return;
  }
  if (count <= kMaxBytes / valueBytes) {
    int64_t wanted = count * valueBytes;
    if (wanted == bytes)
      return;
    if (Memory fresh = allocate(wanted)) {
      memory = std::move(fresh);
      bytes = wanted;
      return;
    }
  }
  fail(NEK_ERROR_MEMORY, "out of memory: cannot allocate ", count, " times ",
       valueBytes, " bytes");
}

void Buffer::upload(const void *host) {
  if (bytes > 0)
    std::memcpy(data(), host, bytes);
}

Device::Device(const nek_module &module, const char *name) {
  requirePointer(name, "device");
  if (std::string_view(name) != "cpu")
    fail(NEK_ERROR_UNSUPPORTED, "there is no device `", name,
         "`; this libnek runs on `cpu` only");
  if (const char *feature = nek_missing_cpu_feature(&module))
    fail(NEK_ERROR_UNSUPPORTED, "the module uses `", feature,
         "`, which this processor lacks; compile it again with a `--cpu` that "
         "suits this machine");
  scratch.resize(scratchBytes(module), 1);
}

void Device::zero(double *values, int64_t count) {
  std::fill_n(values, count, 0.0);
}

void Device::sum(const double *values, int64_t count, double *total, bool add) {
  *total = (add ? *total : 0.0) + pairwiseSum(values, count);
}

} // namespace nek
