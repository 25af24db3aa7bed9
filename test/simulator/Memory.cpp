// Device memory that checks each access for bounds and races.

#include "Memory.h"

#include "Failure.h"

#include <cstdlib>
#include <memory>

namespace nekc::simulator {

void requireInside(uint64_t offset, uint64_t bytes, uint64_t size) {
  if (offset > size || bytes > size - offset)
    throw Failure{Result::IllegalAddress,
                  std::to_string(bytes) + " bytes at offset " +
                      std::to_string(offset) + " are outside a region of " +
                      std::to_string(size)};
}

std::byte *Region::at(uint64_t offset, uint64_t bytes) {
  requireInside(offset, bytes, size());
  return contents.data() + offset;
}

static Failure race(uint64_t offset, Access earlier, Moment then,
                    const Clock &clock) {
  constexpr const char *kKinds[] = {"a read", "a write", "an atomic operation"};
  std::string other = "thread " + std::to_string(then.thread);
  if (then.phase < clock.blockStart)
    other = "another block";
  else if (then.thread == Moment::kSeveral)
    other = "another thread";
  return {Result::LaunchFailed,
          "offset " + std::to_string(offset) + " is in a race with " +
              kKinds[static_cast<int>(earlier)] + " by " + other};
}

std::byte *Region::access(uint64_t offset, uint64_t bytes, Access kind,
                          const Clock &clock) {
  std::byte *place = at(offset, bytes);
  if (histories.empty())
    histories.resize(size() / kWordBytes + 1);

  for (uint64_t word = offset / kWordBytes; word * kWordBytes < offset + bytes;
       ++word) {
    for (Access earlier : {Access::Read, Access::Write, Access::Atomic}) {
      Moment &then = histories[word].byKind[static_cast<int>(earlier)];
      if (clock.follows(then)) {
        if (earlier == kind)
          then = clock.now;
      } else if (earlier == kind && kind != Access::Write) {
        // Whatever comes next has to follow both.
        then.thread = Moment::kSeveral;
      } else {
        throw race(offset, earlier, then, clock);
      }
    }
  }
  return place;
}

namespace {

struct Allocation {
  const Heap *owner = nullptr;
  std::unique_ptr<Region> region;
};

} // namespace

/// By region. Never destroyed, since programs free memory as they exit.
static auto &allocations = *new std::vector<Allocation>;

uint64_t Heap::allocate(size_t bytes) {
  constexpr size_t kUsualLimit = size_t{4} << 30;
  const char *setting = std::getenv("NEK_SIM_MEMORY");
  const size_t limit = setting ? std::stoull(setting) : kUsualLimit;
  require(bytes > 0, Result::InvalidValue, "an allocation is empty");
  require(bytes <= limit && used <= limit - bytes &&
              allocations.size() < size_t{1} << Address::kRegionBits,
          Result::OutOfMemory);
  allocations.push_back({this, std::make_unique<Region>(bytes)});
  used += bytes;
  return Address::of(Address::Global, allocations.size() - 1);
}

void Heap::free(uint64_t address) {
  const Address start{address};
  require(isAllocated(start) && start.offset() == 0, Result::InvalidValue,
          "the address to free is not that of an allocation");
  used -= find(start).size();
  allocations[start.region()] = {};
}

void Heap::clear() {
  for (Allocation &allocation : allocations)
    if (allocation.owner == this)
      allocation = {};
  used = 0;
}

static const Heap *ownerOf(Address address) {
  return address.space() == Address::Global &&
                 address.region() < allocations.size()
             ? allocations[address.region()].owner
             : nullptr;
}

Region &Heap::find(Address address) {
  require(address.space() != Address::Host, Result::IllegalAddress,
          "the address is null, or the host's");
  require(ownerOf(address) == this, Result::IllegalAddress,
          "the address is freed, before an allocation, or another device's");
  return *allocations[address.region()].region;
}

bool Heap::contains(Address address) const {
  return ownerOf(address) == this && isAllocated(address);
}

bool isAllocated(Address address) {
  return ownerOf(address) &&
         address.offset() < allocations[address.region()].region->size();
}

} // namespace nekc::simulator
