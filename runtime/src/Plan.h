// An operator, made ready to apply.

#ifndef NEK_RUNTIME_PLAN_H
#define NEK_RUNTIME_PLAN_H

#include "Device.h"
#include "State.h"

#include <vector>

namespace nek {

/// Keeps an operator's stored data and its kernels' arguments, and brings them
/// up to date at the first application after a setter.
class Plan {
public:
  Plan(const Device &device, const State &state, const nek_operator &op);

  int64_t inputSize() const;
  int64_t outputSize() const;

  void apply(const double *x, double *y, bool add);

private:
  /// An argument that points into x or y.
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
    const nek_block_operator *kernels = nullptr;
    int64_t elements = 0;
    Call setup;
    Call apply;
    Buffer stored;
    /// When set-up last ran on this many elements; 0 for never.
    Revision storedAt = 0;
  };

  struct Range {
    int64_t offset;
    int64_t count;
  };

  void prepare();
  void bind(Call &call, const nek_kernel &kernel, const Part &part,
            double *share) const;
  void setUp(Part &part) const;
  void findUnwritten();
  void checkVectors(const double *x, const double *y) const;

  /// Where a function starts in a vector that holds these functions.
  int64_t offsetOf(std::span<const int64_t> functions, int64_t function) const;

  const Device &device;
  const State &state;
  const nek_operator &op;

  Revision preparedAt = 0;
  int64_t xSize = 0;
  int64_t ySize = 0;
  std::vector<Part> parts;
  /// The entries of y that kernels add to or leave alone.
  std::vector<Range> unwritten;
  /// Each element's share of an operator that is one number.
  Buffer shares;
  int64_t shareCount = 0;
};

} // namespace nek

#endif // NEK_RUNTIME_PLAN_H
