// An operator, made ready to apply.

#ifndef NEK_RUNTIME_PLAN_H
#define NEK_RUNTIME_PLAN_H

#include "Reduction.h"
#include "Repeats.h"
#include "Scatter.h"
#include "Shares.h"
#include "State.h"

#include <array>
#include <vector>

namespace nek {

/// What follows from the maps alone, and so serves all of a context's plans.
struct MapCaches {
  ScatterCache scatters;
  Shares shares;
};

/// Keeps an operator's stored data and its kernels' arguments, and brings them
/// up to date at the first application after a setter. While the state's
/// structure stays the same, so do all addresses on the device.
class Plan {
public:
  Plan(const State &state, MapCaches &caches, const nek_operator &op);

  int64_t inputSize() const;
  int64_t outputSize() const;

  /// Afterwards, `apply` only clears memory and launches kernels.
  void prepare(bool add);
  void apply(const std::byte *x, std::byte *y, bool add);

  /// A graph replays kernels without libnek's knowledge. So once one holds this
  /// operator, the set-up cannot wait for the next application.
  void updateIfCaptured();

private:
  /// An argument that points into x or y, at an offset in bytes.
  struct Port {
    size_t argument;
    int64_t offset;
  };

  /// A kernel's arguments. Only the ports change from call to call.
  struct Call {
    std::vector<nek_array> arguments;
    std::vector<Port> inputs;
    std::vector<Port> outputs;
  };

  /// The operator on one block.
  struct Part {
    int64_t block = 0;
    const nek_kernels *kernels = nullptr;
    int64_t elements = 0;
    /// The elements of the earlier parts.
    int64_t firstElement = 0;
    Call setup;
    /// By `add`.
    std::array<Call, 2> apply;
    Buffer stored;
    /// When set-up last ran on this many elements; 0 for never.
    Revision storedAt = 0;
  };

  /// An output whose shared DoFs get their contributions in a fixed order.
  struct OrderedOutput {
    int64_t function = 0;
    /// In y, in bytes.
    int64_t offset = 0;
    std::shared_ptr<const Scatter> scatter;
    Buffer overflow;
  };

  /// What differs between overwriting y and adding to it.
  struct Mode {
    Revision preparedAt = 0;
    std::vector<OrderedOutput> ordered;
  };

  /// Bytes of y.
  struct Range {
    int64_t offset;
    int64_t bytes;
  };

  /// What both modes need: the sizes, and the stored data.
  void update();
  void setUp(Part &part) const;
  void findUnwritten();
  void measureRepeats();
  /// A `Repeats::LocalAction`.
  void applyLocally(int64_t block, std::byte *x, std::byte *y);
  void findBoundFields();
  void orderOutputs(bool add);
  void bind(Call &call, const nek_kernel &kernel, const Part &part) const;
  void bindApply(Part &part, bool add) const;
  void checkVectors(const std::byte *x, const std::byte *y) const;

  /// Where a function starts in a vector that holds these functions.
  int64_t offsetOf(std::span<const int64_t> functions, int64_t function) const;

  /// Where a block's element matrices start in y.
  int64_t matrixOffset(int64_t block) const;

  const State &state;
  Device &device;
  MapCaches &caches;
  const nek_operator &op;
  int64_t valueBytes;

  Revision updatedAt = 0;
  /// The state's structure when a graph last captured the operator.
  Revision capturedAt = 0;
  int64_t xSize = 0;
  int64_t ySize = 0;
  std::vector<Part> parts;
  /// By `add`.
  std::array<Mode, 2> modes;
  /// The entries of y that kernels add to or leave alone.
  std::vector<Range> unwritten;
  /// Those that the kernels read, with the caller's memory.
  std::vector<std::pair<int64_t, std::span<const std::byte>>> boundFields;
  /// Of the elements' parts, for an operator that is one number.
  Reduction sum;
  /// Only a diagonal has any.
  Repeats repeats;
};

} // namespace nek

#endif // NEK_RUNTIME_PLAN_H
