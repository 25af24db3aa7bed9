// The extended precision in which tables are computed.
//
// The spare digits tell zeros from small numbers: what is below a double's
// rounding error of the terms that it came from is zero. The namespace
// `precise` is private to this folder.

#ifndef NEKC_ELEMENT_PRECISE_H
#define NEKC_ELEMENT_PRECISE_H

#include "element/Cell.h"
#include "element/Sweep.h"

#include <cmath>
#include <limits>

namespace nekc::precise {

using Real = long double;
using Vector = std::vector<Real>;
using Matrix = BasicTable<Real>;
using Coordinates = std::array<Real, 3>;

/// `value`, or zero if it is only what rounding left of terms of size `scale`.
inline Real withoutNoise(Real value, Real scale) {
  constexpr Real kNoise = std::numeric_limits<double>::epsilon();
  return std::abs(value) < kNoise * scale ? 0 : value;
}

/// a - b, and exactly zero where they differ only by rounding.
inline Real difference(Real a, Real b) {
  return withoutNoise(a - b, std::min(std::abs(a), std::abs(b)));
}

/// Zeroes the entries that are noise beside the largest of their row.
Matrix withoutNoise(Matrix matrix);

Matrix identity(int size);
/// The listed columns, in that order.
Matrix columnsOf(const Matrix &matrix, std::span<const int> columns);

Matrix multiply(const Matrix &a, const Matrix &b);
Matrix inverse(const Matrix &matrix);
/// R of a tall matrix Q R, with a positive diagonal.
Matrix triangularFactor(const Matrix &matrix);

std::vector<Coordinates> extended(std::span<const Point> points);

Table rounded(const Matrix &matrix);
std::vector<Point> rounded(std::span<const Coordinates> points);

} // namespace nekc::precise

#endif // NEKC_ELEMENT_PRECISE_H
