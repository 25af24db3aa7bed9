// One of an operator's kernels, with its elements and its stored data.

#ifndef NEK_RUNTIME_LAUNCH_PARTLAUNCHER_H
#define NEK_RUNTIME_LAUNCH_PARTLAUNCHER_H

#include "launch/Exchanges.h"
#include "launch/Split.h"
#include "state/FieldWatch.h"

namespace nek {

/// A kernel's arguments. Only the ports change from call to call.
struct Call {
  /// An argument that points into x or y, at an offset in bytes.
  struct Port {
    size_t argument;
    int64_t offset;
  };

  void aim(const std::byte *x, std::byte *y) {
    for (const Port &port : inputs)
      arguments[port.argument].data = const_cast<std::byte *>(x) + port.offset;
    for (const Port &port : outputs)
      arguments[port.argument].data = y + port.offset;
  }

  std::vector<nek_array> arguments;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  Holdings holdings;
};

class PartLauncher {
public:
  PartLauncher(const State &state, Caches &caches, Exchanges &exchanges,
               const nek_operator &op, const nek_part &declared)
      : declared(declared), kernels(state.device.kernelsOf(declared)),
        state(state), caches(caches), exchanges(exchanges), op(op) {}

  /// Follows a change of the state's structure.
  void arrange();

  /// Copies a selection's coordinates, if they have changed.
  void gatherCoordinates();
  /// Where there are ghosts, the plus sides follow the coordinates.
  void moveSides();

  /// Whether a setter has changed something that the set-up reads.
  bool isStale() const;
  /// Fills the stored data, and writes the fixed traces if this part has that
  /// stage.
  void setUp();

  /// Adds the bound fields that the set-up reads to the watch. Notes what it
  /// must repeat when they change, or when those of an earlier part do.
  void follow(FieldWatch &watch);
  /// Repeats that, if the watch's last check found a change.
  void refresh(const FieldWatch &watch);

  /// The arguments, with inputs and outputs left to describe: their ports have
  /// no offset yet. There are none for a part without elements.
  Call bind(const nek_kernel &kernel) const;

  /// Runs a kernel on some elements, each thread on those in its range.
  void launch(const nek_kernel &kernel, Call &call,
              std::span<const Stretch> stretches,
              const int64_t *condition = nullptr) const;
  /// On all of them.
  void launch(const nek_kernel &kernel, Call &call,
              const int64_t *condition = nullptr) const {
    const Stretch whole = {0, elements.count()};
    launch(kernel, call, view(&whole, whole.end > 0 ? 1 : 0), condition);
  }

  /// The function behind a port of the apply kernel, by its place among these.
  size_t positionOf(const Call::Port &port,
                    std::span<const int64_t> functions) const;

  const ElementSet &elementSet() const { return elements; }
  const Split &split() const { return division; }

  const nek_part &declared;
  const nek_kernels &kernels;

private:
  /// The values that the apply kernel moves for one element.
  int64_t workPerElement() const;
  Split divide() const;
  bool isFixed() const { return declared.stage == NEK_STAGE_FIXED_TRACES; }
  /// Whether something that a kernel reads has changed since the set-up.
  bool isStale(const nek_kernel &kernel) const;
  /// Whether a kernel reads a bound field, or fixed traces that come from one.
  bool follows(const nek_kernel &kernel, FieldWatch &watch) const;
  Buffer findSides(int64_t faceSet) const;
  std::shared_ptr<const Buffer> sidesOf(int64_t faceSet) const;

  const State &state;
  Caches &caches;
  Exchanges &exchanges;
  const nek_operator &op;
  ElementSet elements;
  Split division;
  Call setup;
  /// Of the apply kernel, in the stage of fixed traces.
  Call fixed;
  /// Of a selection's elements, and when they were gathered.
  Buffer coordinates;
  Revision gatheredAt = 0;
  Revision sidesAt = 0;
  Buffer stored;
  /// When set-up last ran on this split; 0 for never.
  Revision storedAt = 0;
  /// Whether `setup` and `fixed` depend on a bound field.
  bool setupFollows = false;
  bool fixedFollows = false;
};

} // namespace nek

#endif // NEK_RUNTIME_LAUNCH_PARTLAUNCHER_H
