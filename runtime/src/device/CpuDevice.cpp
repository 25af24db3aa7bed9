// The host's threads as a device.

#include "base/Descriptor.h"
#include "device/Buffer.h"
#include "device/Device.h"
#include "device/Digest.h"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <numeric>

#include <sys/mman.h>

namespace nek {

namespace {

constexpr int64_t kHugePageBytes = int64_t{2} << 20;
/// A chunk's digest takes as long as a kernel does to move so many values.
constexpr int64_t kDigestWork = 512;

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
double sumSegment(const SegmentSum &sum, const Real *from, int64_t begin,
                  int64_t end) {
  if (!sum.places)
    return std::accumulate(from + begin, from + end, 0.0);
  double total = 0;
  for (int64_t place : view(sum.places + begin, end - begin))
    total += place < 0 ? -from[~place] : from[place];
  return total;
}

template <typename Real>
void sumSegmentsOf(const SegmentSum &sum, int64_t begin, int64_t end) {
  for (int64_t c = 0; c < sum.components; ++c) {
    auto *to = static_cast<Real *>(sum.destination) + c * sum.destinationStride;
    auto *from = static_cast<const Real *>(sum.source) + c * sum.sourceStride;
    for (int64_t i = begin; i < end; ++i) {
      const int64_t index = sum.index ? sum.index[i] : i;
      Real &total = to[index];
      double terms = sum.start
                         ? sumSegment(sum, from, sum.start[i], sum.start[i + 1])
                         : from[index];
      total = static_cast<Real>(sum.add ? total + terms : terms);
    }
  }
}

class CpuDevice final : public Device {
public:
  CpuDevice(const nek_module &module, int64_t scratchBytes)
      : Device("cpu", /*isGpu=*/false), valueBytes(module.value_bytes),
        scratchBytes(scratchBytes), scratch(1) {
    scratch[0].resize(*this, scratchBytes, 1);
  }

  void setTeam(Team value) override {
    std::vector<Buffer> fresh(value.size());
    // By its own thread, so that it comes from memory near that thread.
    value.run(value.size(), [&](int64_t thread) {
      fresh[thread].resize(*this, scratchBytes, 1);
    });
    scratch = std::move(fresh);
    team = value;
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
    divideBytes(bytes, [&](int64_t offset, int64_t size) {
      std::memcpy(static_cast<std::byte *>(to) + offset,
                  static_cast<const std::byte *>(from) + offset, size);
    });
  }

  void zero(void *memory, int64_t bytes) override {
    divideBytes(bytes, [&](int64_t offset, int64_t size) {
      std::memset(static_cast<std::byte *>(memory) + offset, 0, size);
    });
  }

  void launch(const nek_kernel &kernel, nek_array *arguments, int64_t begin,
              int64_t end, int64_t thread, const int64_t *condition) override {
    if (!condition || *condition != 0)
      kernel.function(arguments, scratch[thread].data(), begin, end);
  }

  void sumSegments(SegmentSum sum) override {
    const int64_t terms =
        sum.start ? sum.start[sum.count] - sum.start[0] : sum.count;
    auto *run = valueBytes == sizeof(float) ? sumSegmentsOf<float>
                                            : sumSegmentsOf<double>;
    team.divide(sum.count, sum.components * divideUp(terms, sum.count),
                [&](int64_t begin, int64_t end) { run(sum, begin, end); });
  }

  void digest(std::span<const std::span<const std::byte>> arrays,
              nek_watch *watch) override {
    std::atomic<uint64_t> sum = 0;
    int64_t first = 0;
    for (std::span<const std::byte> array : arrays) {
      const int64_t chunks = divideUp(std::ssize(array), kDigestChunkBytes);
      team.divide(chunks, kDigestWork, [&](int64_t begin, int64_t end) {
        const int64_t stop =
            std::min(end * kDigestChunkBytes, std::ssize(array));
        sum += digestOf(array.first(stop).subspan(begin * kDigestChunkBytes),
                        first + begin);
      });
      first += chunks;
    }
    watch->changed = sum != watch->digest ? 1 : 0;
    watch->digest = sum;
  }

private:
  /// Each thread takes about the bytes that its elements will use, so pages
  /// that are touched first here lie near it.
  template <typename Body>
  void divideBytes(int64_t bytes, const Body &body) const {
    team.divide(divideUp(bytes, NEK_ALIGNMENT), NEK_ALIGNMENT / sizeof(double),
                [&](int64_t begin, int64_t end) {
                  const int64_t offset = begin * NEK_ALIGNMENT;
                  body(offset, std::min(end * NEK_ALIGNMENT, bytes) - offset);
                });
  }

  int64_t valueBytes;
  int64_t scratchBytes;
  /// By thread.
  std::vector<Buffer> scratch;
};

} // namespace

std::unique_ptr<Device> openCpu(const nek_module &module,
                                int64_t scratchBytes) {
  return std::make_unique<CpuDevice>(module, scratchBytes);
}

} // namespace nek
