// Notices that the caller has changed a bound field in place.

#ifndef NEK_RUNTIME_STATE_FIELDWATCH_H
#define NEK_RUNTIME_STATE_FIELDWATCH_H

#include "state/State.h"

namespace nek {

/// Compares a digest of some bound fields with the one before. Both stay in the
/// device's memory, so a stream or a graph needs no help from the host.
class FieldWatch {
public:
  explicit FieldWatch(const State &state) : state(state) {}

  void clear() { arrays.clear(); }
  /// Adds the bound fields that a kernel reads, and tells whether it has any.
  bool add(const nek_kernel &kernel);
  bool empty() const { return arrays.empty(); }

  /// False if the values are known to be those of the last check. On a GPU only
  /// the device knows.
  bool check();

  /// In the device's memory: 0 if the last check found no change.
  const int64_t *changed() const { return &record.data<nek_watch>()->changed; }
  /// The same for the host, which waits for it.
  bool hasChanged() const;

private:
  const State &state;
  std::vector<std::span<const std::byte>> arrays;
  Buffer record;
};

} // namespace nek

#endif // NEK_RUNTIME_STATE_FIELDWATCH_H
