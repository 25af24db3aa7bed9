// An operator's sparsity pattern, and whether the caller has that one.

#ifndef NEK_RUNTIME_ASSEMBLY_PATTERNTRACKER_H
#define NEK_RUNTIME_ASSEMBLY_PATTERNTRACKER_H

#include "assembly/SparsityPattern.h"

namespace nek {

class PatternTracker {
public:
  PatternTracker(const State &state, Caches &caches, const nek_operator &op)
      : state(state), caches(caches), op(op) {}

  /// For the present maps. Fails unless the operator is a matrix.
  const SparsityPattern &find();
  bool wasFound() const { return pattern != nullptr; }
  /// What `find` last gave.
  const SparsityPattern &last() const { return *pattern; }

  /// Notes that the caller has that pattern, for which it will take the values.
  void markGiven();
  /// Fails if the caller was last given another one.
  void requireKnown() const;

private:
  const State &state;
  Caches &caches;
  const nek_operator &op;
  std::shared_ptr<const SparsityPattern> pattern;
  /// The digest of the last one that the caller was given.
  std::optional<uint64_t> given;
};

} // namespace nek

#endif // NEK_RUNTIME_ASSEMBLY_PATTERNTRACKER_H
