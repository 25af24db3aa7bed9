// Where kernels run: all that is done to their memory, and their launch.

#ifndef NEK_RUNTIME_DEVICE_DEVICE_H
#define NEK_RUNTIME_DEVICE_DEVICE_H

#include "device/Team.h"

#include <memory>
#include <string>

namespace nek {

/// The parameters of `nek_segment_sum`, or with `places` of `nek_signed_sum`.
/// nek_module.h describes both.
struct SegmentSum {
  void *destination;
  int64_t destinationStride;
  const int32_t *index;
  const void *source;
  int64_t sourceStride;
  const int64_t *start;
  int64_t count;
  int64_t components;
  int64_t add;
  const int64_t *places = nullptr;
};

/// Runs one module's kernels. Work is done in the order in which it is given,
/// though not necessarily before the call returns.
class Device {
public:
  /// Fails unless the module can run on the device of this name.
  static std::unique_ptr<Device> open(const nek_module &module,
                                      const char *name);

  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;
  virtual ~Device() = default;

  const nek_kernels &kernelsOf(const nek_part &op) const {
    return isGpu ? op.gpu : op.cpu;
  }

  /// Aligned to NEK_ALIGNMENT; null if there is not enough.
  virtual void *allocate(int64_t bytes) = 0;
  /// Waits for the work that may use the memory.
  virtual void release(void *memory, int64_t bytes) noexcept = 0;
  /// Either side may be the host's. Complete on return.
  virtual void copy(void *to, const void *from, int64_t bytes) = 0;

  virtual void zero(void *memory, int64_t bytes) = 0;
  /// Runs a kernel on elements [begin, end), of which there is at least one.
  /// On a CPU, each of the team's threads may do so at the same time. A kernel
  /// of the set-up may have a `condition` in the device's memory, and then does
  /// nothing if that is 0 when its turn comes.
  virtual void launch(const nek_kernel &kernel, nek_array *arguments,
                      int64_t begin, int64_t end, int64_t thread,
                      const int64_t *condition) = 0;
  virtual void sumSegments(SegmentSum sum) = 0;
  /// Gives the watch the digest of these arrays of values, of which none is
  /// empty, and notes there whether it has changed.
  virtual void digest(std::span<const std::span<const std::byte>> arrays,
                      nek_watch *watch) = 0;

  /// Returns when all work is complete.
  virtual void wait() {}

  void setStream(void *value);

  /// A failure changes nothing.
  virtual void setTeam(Team value) { team = value; }

  // Every application calls the next three, so a CPU makes no virtual call.

  /// Whether work is recorded in a graph, and not run.
  bool isCapturing() { return isGpu && streamIsCapturing(); }

  /// Fails if a GPU's kernels would fault on so many values, at least one.
  void requireReachable(const void *values, int64_t count,
                        const char *argument) {
    if (isGpu)
      checkAddresses(values, count, argument);
  }

  /// Waits, unless the caller has given a stream.
  void finish() {
    if (isGpu && !stream)
      wait();
  }

  const std::string name;
  /// A GPU's elements run at the same time, so they add atomically.
  const bool isGpu;
  /// For work on the host, whatever the device.
  Team team;

protected:
  Device(std::string name, bool isGpu) : name(std::move(name)), isGpu(isGpu) {}

  /// The caller's, or null.
  void *stream = nullptr;

private:
  virtual bool streamIsCapturing() { return false; }
  virtual void checkAddresses(const void *values, int64_t count,
                              const char *argument) {}
};

/// The two implementations. A CPU needs the module's instruction set.
std::unique_ptr<Device> openCpu(const nek_module &module, int64_t scratchBytes);
std::unique_ptr<Device> openCuda(const nek_module &module, int ordinal);

} // namespace nek

#endif // NEK_RUNTIME_DEVICE_DEVICE_H
