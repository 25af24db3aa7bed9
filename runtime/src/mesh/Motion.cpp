// Rigid motions, as between the two sides of a period.

#include "mesh/Motion.h"

#include <complex>

namespace nek {

/// In the distance from the outline, which magnifies its errors.
static constexpr double kSlack = 1e-6;

/// The vertex at which a measure is largest.
template <typename Measure>
static int64_t largestAt(const Outline &outline, Measure measure) {
  std::span points = view(outline.points.data(), outline.size);
  return std::ranges::max_element(points, {}, measure) - points.begin();
}

Motion::Motion(const Outline &from, const Outline &to) {
  // Any vertices would do, but that some may be in one place.
  const Vector origin = from.points[0];
  const int64_t far =
      largestAt(from, [&](const Vector &x) { return norm(x - origin); });
  const int64_t aside = largestAt(from, [&](const Vector &x) {
    return norm(cross(from.points[far] - origin, x - origin));
  });
  auto frameOf = [&](const Outline &outline) -> Frame {
    const std::array<Vector, 4> &x = outline.points;
    const Vector along = unit(x[far] - x[0]);
    return {x[0], along,
            outline.size > 2 ? unit(cross(along, x[aside] - x[0]))
                             : Vector{0, 0, 1}};
  };
  this->from = frameOf(from);
  this->to = frameOf(to);
}

Vector Motion::Frame::locate(const Vector &point) const {
  Vector offset = point - origin;
  return {dot(offset, along), dot(offset, cross(normal, along)),
          dot(offset, normal)};
}

bool Motion::moves(const Vector &a, const Vector &b, double slack) const {
  Vector x = from.locate(a), y = to.locate(b);
  return norm(x - y) <= slack + kSlack * norm(x);
}

bool Motion::moves(const Outline &a, const Outline &b) const {
  const double slack = a.tolerance();
  for (int i = 0; i < a.size; ++i)
    if (!moves(a.points[i], b.points[i], slack))
      return false;
  return true;
}

bool turnsAbout(int axis, const Outline &from, const Outline &to) {
  auto across = [&](const Vector &x) {
    return std::complex(x[(axis + 1) % 3], x[(axis + 2) % 3]);
  };
  const int64_t outer =
      largestAt(from, [&](const Vector &x) { return std::norm(across(x)); });
  const std::complex turn =
      std::polar(1.0, std::arg(across(to.points[outer])) -
                          std::arg(across(from.points[outer])));
  const double slack = from.tolerance() + to.tolerance();
  for (int i = 0; i < from.size; ++i)
    if (std::abs(turn * across(from.points[i]) - across(to.points[i])) >
            slack ||
        std::abs(from.points[i][axis] - to.points[i][axis]) > slack)
      return false;
  return true;
}

} // namespace nek
