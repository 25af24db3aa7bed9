// The calling thread as a device.

#include "Buffer.h"
#include "Device.h"
#include "Module.h"

#include <cstdlib>
#include <cstring>
#include <numeric>

#include <sys/mman.h>

namespace nek {

namespace {

constexpr int64_t kHugePageBytes = int64_t{2} << 20;

/// Kernels stream through large buffers, which is faster on huge pages. Only
/// untouched memory gets them, so it cannot come from the heap.
void *mapHugePages(int64_t bytes) {
  int64_t used = roundUp(bytes, kHugePageBytes);
  void *mapping = mmap(nullptr, used + kHugePageBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED)
    return nullptr;
  size_t before = -reinterpret_cast<uintptr_t>(mapping) % kHugePageBytes;
  std::byte *start = static_cast<std::byte *>(mapping) + before;
  if (before > 0)
    munmap(mapping, before);
  munmap(start + used, kHugePageBytes - before);
  madvise(start, used, MADV_HUGEPAGE);
  return start;
}

template <typename Real>
void sumSegmentsOf(const SegmentSum &sum) {
  for (int64_t c = 0; c < sum.components; ++c) {
    auto *to = static_cast<Real *>(sum.destination) + c * sum.destinationStride;
    auto *from = static_cast<const Real *>(sum.source) + c * sum.sourceStride;
    for (int64_t i = 0; i < sum.count; ++i) {
      Real &total = to[sum.index ? sum.index[i] : i];
      double terms = sum.start ? std::accumulate(from + sum.start[i],
                                                 from + sum.start[i + 1], 0.0)
                               : from[i];
      total = static_cast<Real>(sum.add ? total + terms : terms);
    }
  }
}

class CpuDevice final : public Device {
public:
  CpuDevice(const nek_module &module, int64_t scratchBytes)
      : Device("cpu", /*isGpu=*/false), valueBytes(module.value_bytes) {
    scratch.resize(*this, scratchBytes, 1);
  }

  void *allocate(int64_t bytes) override {
    if (bytes >= kHugePageBytes)
      return mapHugePages(bytes);
    return std::aligned_alloc(NEK_ALIGNMENT, roundUp(bytes, NEK_ALIGNMENT));
  }

  void release(void *memory, int64_t bytes) noexcept override {
    if (bytes >= kHugePageBytes)
      munmap(memory, roundUp(bytes, kHugePageBytes));
    else
      std::free(memory);
  }

  void copy(void *to, const void *from, int64_t bytes) override {
    std::memcpy(to, from, bytes);
  }

  void zero(void *memory, int64_t bytes) override {
    std::memset(memory, 0, bytes);
  }

  void launch(const nek_kernel &kernel, nek_array *arguments,
              int64_t count) override {
    kernel.function(arguments, scratch.data(), 0, count);
  }

  void sumSegments(SegmentSum sum) override {
    if (valueBytes == sizeof(float))
      sumSegmentsOf<float>(sum);
    else
      sumSegmentsOf<double>(sum);
  }

private:
  int64_t valueBytes;
  Buffer scratch;
};

} // namespace

std::unique_ptr<Device> openCpu(const nek_module &module,
                                int64_t scratchBytes) {
  return std::make_unique<CpuDevice>(module, scratchBytes);
}

} // namespace nek
