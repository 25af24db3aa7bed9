// Device memory that checks each access for bounds and races.

#ifndef NEKC_SIMULATOR_MEMORY_H
#define NEKC_SIMULATOR_MEMORY_H

#include "Protocol.h"

#include <cstddef>
#include <vector>

namespace nekc::simulator {

/// A thread, between two barriers. Phases count up through all launches.
struct Moment {
  /// Stands for more than one thread.
  static constexpr uint16_t kSeveral = 0xffff;

  uint64_t phase : 48 = 0;
  uint64_t thread : 16 = 0;
};

struct Clock {
  Moment now;
  /// The first phases of the running launch and thread block.
  uint64_t launchStart = 0;
  uint64_t blockStart = 0;

  /// Whether a GPU is bound to finish what it did then, before what it does
  /// now.
  bool follows(Moment then) const {
    return then.phase < launchStart ||
           (then.phase >= blockStart &&
            (then.phase < now.phase || then.thread == now.thread));
  }
};

void requireInside(uint64_t offset, uint64_t bytes, uint64_t size);

/// One allocation, or the shared memory of one thread block. It starts as NaN
/// in both precisions.
class Region {
public:
  explicit Region(size_t bytes) : contents(bytes, std::byte{0xff}) {}

  size_t size() const { return contents.size(); }

  /// Fails unless the bytes are all inside.
  std::byte *at(uint64_t offset, uint64_t bytes);

  /// For a kernel. Also fails if the result could depend on how threads are
  /// scheduled, other than by the order of atomic operations.
  std::byte *access(uint64_t offset, uint64_t bytes, Access kind,
                    const Clock &clock);

private:
  /// The access of each kind to a word that is hardest to follow.
  struct History {
    Moment byKind[3];
  };
  static constexpr size_t kWordBytes = 4;

  std::vector<std::byte> contents;
  std::vector<History> histories;
};

/// The global memory of one device. An address is never given out twice.
class Heap {
public:
  Heap() = default;
  Heap(const Heap &) = delete;
  Heap &operator=(const Heap &) = delete;

  /// Up to NEK_SIM_MEMORY bytes in all.
  uint64_t allocate(size_t bytes);
  void free(uint64_t address);
  void clear();

  /// Fails unless the address is in a live allocation of this device.
  Region &find(Address address);
  bool contains(Address address) const;

private:
  size_t used = 0;
};

/// Whether the address is in a live allocation of any device.
bool isAllocated(Address address);

} // namespace nekc::simulator

#endif // NEKC_SIMULATOR_MEMORY_H
