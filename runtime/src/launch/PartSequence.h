// All the parts of an operator, with the traces that pass between them.

#ifndef NEK_RUNTIME_LAUNCH_PARTSEQUENCE_H
#define NEK_RUNTIME_LAUNCH_PARTSEQUENCE_H

#include "launch/PartLauncher.h"

namespace nek {

class PartSequence {
public:
  PartSequence(const State &state, Caches &caches, const nek_operator &op);
  PartSequence(const PartSequence &) = delete;
  PartSequence &operator=(const PartSequence &) = delete;

  /// Follows a change of the state's structure.
  void arrange();

  /// Brings the fixed traces up to date, and then the stored data.
  void setUp();
  /// The same where no setter has been called since, but bound fields may have
  /// changed. It only launches kernels.
  void refresh();

  /// Fails unless the operator is right on the mesh as it now is.
  void checkMesh();
  bool hasPeriodicFaces() const;

  std::span<const PartLauncher> all() const { return parts; }
  /// Those that an application runs, in this order.
  std::span<const PartLauncher> applied() const;

private:
  /// Those that the operator reads or writes. They may repeat.
  std::vector<int64_t> functions() const;

  const State &state;
  Caches &caches;
  const nek_operator &op;
  Exchanges exchanges;
  std::vector<PartLauncher> parts;
  FieldWatch watch;
  /// Those that the kernels read.
  std::vector<std::shared_ptr<const FaceSet>> faceSets;
  Revision checkedAt = 0;
};

} // namespace nek

#endif // NEK_RUNTIME_LAUNCH_PARTSEQUENCE_H
