// Koenig's theorem: given a largest matching, a smallest cover has the left
// vertices that no alternating path from an unmatched one reaches.

#include "forms/VertexCover.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace nekc::frontend {
namespace {

constexpr int kUnmatched = -1;

struct Matching {
  llvm::ArrayRef<std::vector<int>> neighbours;
  llvm::function_ref<bool(size_t)> mayVisit;
  std::vector<int> partnerOfRight;
  std::vector<bool> isUnreached = {};

  /// Follows alternating paths, and flips the first that ends unmatched.
  bool augment(int left) {
    if (!isUnreached[left] || !mayVisit(neighbours[left].size()))
      return false;
    isUnreached[left] = false;
    const std::vector<int> &rights = neighbours[left];
    auto found = llvm::find_if(
        rights, [&](int right) { return partnerOfRight[right] == kUnmatched; });
    if (found == rights.end())
      found = llvm::find_if(
          rights, [&](int right) { return augment(partnerOfRight[right]); });
    if (found == rights.end())
      return false;
    partnerOfRight[*found] = left;
    return true;
  }
};

} // namespace

std::optional<std::vector<bool>>
leftOfSmallestCover(llvm::ArrayRef<std::vector<int>> neighboursOfLeft,
                    int rightCount, llvm::function_ref<bool(size_t)> mayVisit) {
  Matching matching = {neighboursOfLeft, mayVisit,
                       std::vector(rightCount, kUnmatched)};
  std::vector<int> unmatched;
  for (int left : llvm::seq<int>(neighboursOfLeft.size())) {
    matching.isUnreached.assign(neighboursOfLeft.size(), true);
    if (!matching.augment(left))
      unmatched.push_back(left);
  }
  // No path augments any more, so these searches only mark what they reach.
  matching.isUnreached.assign(neighboursOfLeft.size(), true);
  for (int left : unmatched)
    matching.augment(left);
  return mayVisit(0) ? std::optional(matching.isUnreached) : std::nullopt;
}

} // namespace nekc::frontend
