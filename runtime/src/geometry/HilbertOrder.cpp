// An order of elements in which neighbours are close.

#include "geometry/HilbertOrder.h"

#include "base/Error.h"
#include "geometry/Vector.h"

#include <algorithm>
#include <vector>

namespace nek {

/// Of a coordinate on the curve's grid, so that three fit in a key.
static constexpr int kBits = 21;

/// The place of a grid point on the curve. From the coarsest level down, the
/// rest of the point is mirrored and turned into its part's frame, as in
/// Skilling's method. The bits of all levels then form a Gray code.
static uint64_t hilbertKey(std::span<uint32_t> point) {
  uint64_t key = 0;
  for (int level = kBits - 1; level >= 0; --level) {
    uint32_t rest = (1U << level) - 1;
    for (uint32_t &coordinate : point) {
      uint32_t bit = coordinate >> level & 1;
      uint32_t exchanged = (point[0] ^ coordinate) & rest * (1 - bit);
      point[0] ^= exchanged ^ rest * bit;
      coordinate ^= exchanged;
      key = key << 1 | ((key & 1) ^ bit);
    }
  }
  return key;
}

void orderAlongCurve(int64_t dim, std::span<const double> coordinates,
                     std::span<int64_t> order) {
  size_t each = coordinates.size() / order.size();
  // Half the centres, so that no difference between them overflows.
  double weight = 0.5 * static_cast<double>(dim) / static_cast<double>(each);
  std::vector<Vector> centres(order.size());
  constexpr double kHuge = std::numeric_limits<double>::max();
  Vector low = {kHuge, kHuge, kHuge};
  for (size_t e = 0; e < order.size(); ++e)
    for (int64_t k = 0; k < dim; ++k) {
      for (size_t i = k; i < each; i += dim)
        centres[e][k] += weight * coordinates[e * each + i];
      if (!std::isfinite(centres[e][k]))
        fail(NEK_ERROR_GEOMETRY, "element ", e,
             " has a coordinate that is not finite");
      low[k] = std::min(low[k], centres[e][k]);
    }
  double extent = std::numeric_limits<double>::min();
  for (const Vector &centre : centres)
    extent = std::max(extent, std::ranges::max(centre - low));

  std::vector<std::pair<uint64_t, int64_t>> keys;
  keys.reserve(order.size());
  for (const Vector &centre : centres) {
    std::array<uint32_t, 3> point = {};
    for (int64_t k = 0; k < dim; ++k)
      point[k] = static_cast<uint32_t>((centre[k] - low[k]) / extent *
                                       ((1 << kBits) - 1));
    keys.emplace_back(hilbertKey(std::span(point).first(dim)), keys.size());
  }
  std::ranges::sort(keys);
  std::ranges::transform(keys, order.begin(),
                         &std::pair<uint64_t, int64_t>::second);
}

} // namespace nek
