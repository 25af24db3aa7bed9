// Elements and rules in a user's words.

#include "program/Spelling.h"

#include "element/Face.h"

#include "llvm/ADT/STLForwardCompat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;
using llvm::to_underlying;

namespace nekc {

std::string spell(const Element &element) {
  static constexpr const char *kFamilies[] = {"modified", "orthogonal",
                                              "lagrange", "points"};
  static constexpr const char *kNodes[] = {"", ", nodes = equispaced",
                                           ", nodes = gauss", ", nodes = gmsh",
                                           ", listed nodes"};
  auto degrees =
      llvm::ArrayRef(element.degrees).take_front(dimension(element.shape));
  return formatv("{0}({1}{2})", kFamilies[to_underlying(element.family)],
                 llvm::make_range(degrees.begin(), degrees.end()),
                 kNodes[to_underlying(element.nodes)]);
}

std::string describe(const Rule &rule) {
  if (rule.face)
    return formatv("{0} points on faces of {1} vertices", pointCount(rule),
                   faces(rule.shape)[*rule.face].size());
  if (rule.family == PointFamily::Nodes)
    return formatv("nodes: {0} points, with no weights", pointCount(rule));
  if (rule.family == PointFamily::Symmetric)
    return formatv("symmetric: {0} points", pointCount(rule));
  llvm::SmallVector<std::string> counts;
  for (int direction = 0; direction < dimension(rule.shape); ++direction)
    counts.push_back(std::to_string(rule.counts[direction]));
  return formatv("{0}({1}): {2} points",
                 rule.family == PointFamily::Gauss ? "gauss" : "gll",
                 llvm::join(counts, ", "), pointCount(rule));
}

} // namespace nekc
