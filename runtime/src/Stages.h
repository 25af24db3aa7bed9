// All the parts of an operator, with the traces that pass between them.

#ifndef NEK_RUNTIME_STAGES_H
#define NEK_RUNTIME_STAGES_H

#include "Part.h"

namespace nek {

class Stages {
public:
  Stages(const State &state, Caches &caches, const nek_operator &op);
  Stages(const Stages &) = delete;
  Stages &operator=(const Stages &) = delete;

  /// Follows a change of the state's structure.
  void arrange();

  /// Brings the fixed traces up to date, and then the stored data.
  void setUp();

  /// Fails if an integral is over a periodic pair that are no translates, since
  /// each side takes the other's normal to be the opposite of its own.
  void checkPeriodicFaces();

  std::span<const Part> all() const { return parts; }
  /// Those that an application runs, in this order.
  std::span<const Part> applied() const;

private:
  const State &state;
  Caches &caches;
  const nek_operator &op;
  Exchanges exchanges;
  std::vector<Part> parts;
  /// Those that the kernels read.
  std::vector<std::shared_ptr<const FaceSet>> faceSets;
  Revision checkedAt = 0;
};

} // namespace nek

#endif // NEK_RUNTIME_STAGES_H
