// An operator's sparsity pattern, and whether the caller has that one.

#include "assembly/PatternTracker.h"

#include "base/Error.h"

namespace nek {

const SparsityPattern &PatternTracker::find() {
  if (!writesMatrices(op))
    fail(NEK_ERROR_ARGUMENT, "operator `", op.name,
         "` has no element matrices to assemble; declare one that is `matrix(",
         "...)`");
  std::vector<ElementSet> elementSets;
  for (const nek_part &part : partsOf(op))
    elementSets.emplace_back(state, caches, part);
  const SparsityPattern::Key key =
      SparsityPattern::keyOf(state, op, elementSets);
  pattern = caches.derived.get(
      key, [&] { return SparsityPattern(state, op, elementSets, key); });
  return *pattern;
}

void PatternTracker::markGiven() {
  given = pattern->digest();
  pattern->isKnown = true;
}

void PatternTracker::requireKnown() const {
  if (!given || pattern->isKnown)
    return;
  if (given != pattern->digest())
    fail(NEK_ERROR_NOT_SET, "the pattern of operator `", op.name,
         "` has changed since it was asked for; call nek_csr_pattern again");
  pattern->isKnown = true;
}

} // namespace nek
