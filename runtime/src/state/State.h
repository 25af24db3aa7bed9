// What the caller has set, and the numbering of DoFs that follows from it.

#ifndef NEK_RUNTIME_STATE_STATE_H
#define NEK_RUNTIME_STATE_STATE_H

#include "device/Buffer.h"
#include "mesh/Mesh.h"

#include <optional>
#include <span>
#include <vector>

namespace nek {

class Constraints;

/// A space's map on one block, with no signs if all are 1.
struct BlockMap {
  std::vector<int32_t> map;
  std::vector<int8_t> signs;
};

/// Setters check before they change anything. Getters fail, naming it, if what
/// they need is not set.
class State {
public:
  State(const nek_module &module, Device &device);

  /// The coordinates have been checked. A new number of elements unsets what
  /// lives on the block.
  void setBlock(int64_t block, int64_t elements,
                std::span<const double> coordinates);
  /// Turns elements until their collapsed vertices agree.
  void orient();
  void setMap(int64_t space, int64_t block, const int32_t *map, int64_t count,
              int64_t dofs);
  /// On all the space's blocks at once. The maps are valid.
  void setMaps(int64_t space, std::span<const BlockMap> byBlock, int64_t dofs);
  /// Notes that the space's present map follows from the connectivity.
  void markBuilt(int64_t space) noexcept;
  /// For the entries of the block's map; a new map unsets them.
  void setSigns(int64_t space, int64_t block, const int8_t *signs,
                int64_t count);
  void setParam(int64_t param, const double *values, int64_t count);
  void setField(int64_t function, const double *values, int64_t count);
  void bindField(int64_t function, const void *values, int64_t count);
  /// Unsets the fields that are bound within this memory.
  void unbind(std::span<const std::byte> memory);
  void setDeterministic(bool value);
  void setThreads(int count);
  void setInterlaced(int64_t space, bool value);
  /// Null for none.
  void setConstraints(int64_t op, std::shared_ptr<const Constraints> value);

  std::byte *param(int64_t param) const;
  std::byte *field(int64_t function) const;
  /// Empty where there is none.
  const Buffer &map(int64_t space, int64_t block) const;
  /// Empty where all are 1.
  const Buffer &signs(int64_t space, int64_t block) const;
  bool hasField(int64_t function) const {
    return fields[function].size.has_value();
  }
  /// The caller's memory behind a slot; empty unless that is a bound field.
  std::span<const std::byte> boundValues(const nek_slot &slot) const;
  bool isDeterministic() const { return deterministic; }
  bool isInterlaced(int64_t space) const { return interlaced[space]; }
  const Constraints *constraints(int64_t op) const {
    return constrained[op].get();
  }

  bool isMapped(int64_t space) const;
  /// Whether the space's map is the one that libnek built.
  bool isBuilt(int64_t space) const;
  /// What that map was built from, if it has periodic faces; else null.
  const Connectivity *periodsOf(int64_t space) const {
    return built[space].periods.get();
  }
  /// The DoFs of one component.
  int64_t spaceSize(int64_t space) const;
  /// The DoFs of all components.
  int64_t functionSize(int64_t function) const;
  /// A block's DoFs in a space without a map, padding included.
  int64_t blockSize(int64_t space, int64_t block) const;
  /// Where a block's DoFs would start if the space had no map.
  int64_t localOffset(int64_t space, int64_t block) const;
  /// Where a kernel's indices start within a component: 0 with a map.
  int64_t blockOffset(int64_t space, int64_t block) const;

  Revision revision() const { return clock.now(); }
  /// When what a kernel reads through this slot last changed.
  Revision revision(const nek_slot &slot, int64_t block) const;
  Revision mapRevision(int64_t space, int64_t block) const;
  /// When a size, an address or a map last changed, and not only values.
  Revision structureRevision() const { return clock.structure(); }

  const nek_module &module;
  Device &device;
  Clock clock;
  Mesh mesh{module, device, clock};

private:
  struct Array {
    std::byte *data() const { return borrowed ? borrowed : buffer.data(); }

    Buffer buffer;
    /// Stands in for the buffer of a bound field.
    std::byte *borrowed = nullptr;
    /// DoFs of a map, or values of a field or param. Nothing while it is not
    /// set.
    std::optional<int64_t> size;
    Revision revision = 0;
  };

  struct BuiltMap {
    /// Just after it was built; 0 for never.
    Revision revision = 0;
    std::shared_ptr<const Connectivity> periods;
  };

  template <typename T>
  void store(Array &array, std::span<const T> values, int64_t size);
  /// Stores the values of `name` in the module's precision.
  void storeRounded(Array &array, std::span<const double> values,
                    const char *name);
  /// Records a change to an array, whose data may have moved or changed hands.
  void touch(Array &array, int64_t size, bool hasMoved);

  void requireNothingOn(int64_t block) const;
  void requireField(int64_t function, const void *values, int64_t count) const;

  /// Unsets the fields in a space, except those that suit a size of `dofs`.
  void unsetFields(int64_t space, std::optional<int64_t> dofs);

  int64_t mappedSize(int64_t space) const;

  /// By space, then block.
  std::vector<std::vector<Array>> maps;
  std::vector<std::vector<Buffer>> mapSigns;
  std::vector<Array> params;
  /// As the caller gave them.
  std::vector<std::vector<double>> paramValues;
  /// By function.
  std::vector<Array> fields;
  /// By space.
  std::vector<bool> interlaced;
  std::vector<BuiltMap> built;
  /// By operator.
  std::vector<std::shared_ptr<const Constraints>> constrained;
  bool deterministic = true;
};

} // namespace nek

#endif // NEK_RUNTIME_STATE_STATE_H
