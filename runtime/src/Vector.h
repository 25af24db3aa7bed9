// Points and directions in space.

#ifndef NEK_RUNTIME_VECTOR_H
#define NEK_RUNTIME_VECTOR_H

#include <array>
#include <cmath>
#include <limits>

namespace nek {

/// The error that a coordinate may carry, relative to its magnitude.
inline constexpr double kRounding = 8 * std::numeric_limits<double>::epsilon();

/// Entries past the mesh's dimension are 0.
using Vector = std::array<double, 3>;

inline Vector operator-(const Vector &a, const Vector &b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

inline double dot(const Vector &a, const Vector &b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Vector cross(const Vector &a, const Vector &b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
          a[0] * b[1] - a[1] * b[0]};
}

inline double norm(const Vector &a) { return std::sqrt(dot(a, a)); }

inline Vector unit(const Vector &a) {
  double length = norm(a);
  return {a[0] / length, a[1] / length, a[2] / length};
}

} // namespace nek

#endif // NEK_RUNTIME_VECTOR_H
