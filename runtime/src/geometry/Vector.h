// Points and directions in space.

#ifndef NEK_RUNTIME_GEOMETRY_VECTOR_H
#define NEK_RUNTIME_GEOMETRY_VECTOR_H

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

namespace nek {

/// The error that a coordinate may carry, relative to its magnitude.
inline constexpr double kRounding = 8 * std::numeric_limits<double>::epsilon();

/// Entries past the mesh's dimension are 0.
using Vector = std::array<double, 3>;

inline Vector toVector(const double *x, int64_t dim) {
  return {x[0], dim > 1 ? x[1] : 0, dim > 2 ? x[2] : 0};
}

inline Vector operator+(const Vector &a, const Vector &b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

inline Vector operator*(double factor, const Vector &a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}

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

/// 0 stays as it is.
inline Vector unit(const Vector &a) {
  double length = norm(a);
  return length > 0 ? Vector{a[0] / length, a[1] / length, a[2] / length} : a;
}

/// Along the unit vector of (1, 2^(1/3), 2^(2/3)), which no grid is at a right
/// angle to.
inline double heightOf(const Vector &a) {
  return dot(a, {0.44249333402444213, 0.5575066659755579, 0.7024143839193153});
}

} // namespace nek

#endif // NEK_RUNTIME_GEOMETRY_VECTOR_H
