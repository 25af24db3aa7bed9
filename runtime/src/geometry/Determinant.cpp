// The sign of det J over a whole element, from its samples.

#include "geometry/Determinant.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace nek {

/// What the Bernstein form may lose, relative to the largest sample.
static constexpr double kNetError = 1e-8;

/// Bounds the search where det J only comes close to zero.
static constexpr int kMaxSplits = 512;

/// The lines that are multiplied at once, with their sums in registers.
static constexpr int64_t kLines = 8;

static double lebesgueConstant(std::span<const double> points) {
  // Between these steps the maximum is missed by less than the margin.
  constexpr double kMargin = 1.02;
  const int64_t steps = 8 * std::ssize(points);
  double largest = 1;
  for (int64_t step = 0; step <= steps; ++step) {
    double x = std::cos(std::numbers::pi * static_cast<double>(step) /
                        static_cast<double>(steps));
    double sum = 0;
    for (double own : points) {
      double value = 1;
      for (double other : points)
        value *= other == own ? 1 : (x - other) / (own - other);
      sum += std::abs(value);
    }
    largest = std::max(largest, sum);
  }
  return kMargin * largest;
}

/// Column i is the i-th Lagrange polynomial, a product of linear factors.
static std::vector<double> bernsteinMatrix(std::span<const double> points) {
  const size_t count = points.size();
  std::vector<double> matrix(count * count);
  for (size_t i = 0; i < count; ++i) {
    std::vector<double> net = {1};
    for (double other : points) {
      if (other == points[i])
        continue;
      const auto degree = static_cast<double>(net.size());
      net.push_back(0);
      for (size_t k = net.size(); k-- > 0;) {
        double fraction = static_cast<double>(k) / degree;
        net[k] = ((1 - fraction) * net[k] * (-1 - other) +
                  (k > 0 ? fraction * net[k - 1] * (1 - other) : 0)) /
                 (points[i] - other);
      }
    }
    for (size_t k = 0; k < count; ++k)
      matrix[k * count + i] = net[k];
  }
  return matrix;
}

Determinant::Determinant(const nek_block &block, int64_t dim)
    : isExact(block.samples.is_exact != 0) {
  const double *points = block.samples.points;
  for (int64_t k = 0, stride = 1; points && k < dim; ++k) {
    const int64_t count = block.samples.counts[k];
    axes.push_back({count, stride, points, {}});
    if (isExact) {
      axes.back().toBernstein = bernsteinMatrix(view(points, count));
      overshoot *= lebesgueConstant(view(points, count));
    }
    points += count;
    stride *= count;
  }
}

void Determinant::findZeros(std::span<const double> samples, double noise,
                            Signs &signs) const {
  // By axis and end, the zeros on that side of the cube.
  std::array<std::array<int64_t, 2>, 3> zeros = {};
  for (int64_t i = 0; i < std::ssize(samples); ++i) {
    if (std::abs(samples[i]) > noise)
      continue;
    bool isOnRim = false;
    for (size_t k = 0; k < axes.size(); ++k)
      if (double x = axes[k].points[axes[k].indexOf(i)]; std::abs(x) == 1) {
        isOnRim = true;
        if (++zeros[k][x > 0 ? 1 : 0] * axes[k].count == std::ssize(samples))
          ++signs.zeroFaces;
      }
    (isOnRim ? signs.vanishesOnRim : signs.vanishesInside) = true;
  }
}

/// Calls `visit` with the first entry of each line along an axis.
template <typename Visit>
static void forEachLine(int64_t size, int64_t count, int64_t stride,
                        Visit visit) {
  for (int64_t plane = 0; plane < size; plane += count * stride)
    for (int64_t first = plane; first < plane + stride; ++first)
      visit(first);
}

/// Multiplies along the slowest axis, which becomes the fastest. It reads up to
/// `kLines` entries too many.
static void multiplyLines(int64_t count, int64_t lines, const double *matrix,
                          const double *from, double *to) {
  for (int64_t next = 0; next < lines; next += kLines)
    for (int64_t k = 0; k < count; ++k) {
      std::array<double, kLines> sums = {};
      for (int64_t i = 0; i < count; ++i)
        for (int64_t j = 0; j < kLines; ++j)
          sums[j] += matrix[k * count + i] * from[i * lines + next + j];
      for (int64_t j = 0; j < std::min(kLines, lines - next); ++j)
        to[(next + j) * count + k] = sums[j];
    }
}

void Determinant::findNet(std::span<const double> samples, double sign) {
  whole.resize(samples.size() + kLines);
  scratch.resize(whole.size());
  std::ranges::transform(samples, whole.begin(),
                         [&](double value) { return sign * value; });
  for (size_t k = axes.size(); k-- > 0;) {
    const Axis &axis = axes[k];
    multiplyLines(axis.count, std::ssize(samples) / axis.count,
                  axis.toBernstein.data(), whole.data(), scratch.data());
    whole.swap(scratch);
  }
  whole.resize(samples.size());
}

double Determinant::lowestCorner(const Net &net) const {
  double lowest = net.front();
  for (size_t corner = 1; corner < size_t{1} << axes.size(); ++corner) {
    int64_t index = 0;
    for (size_t k = 0; k < axes.size(); ++k)
      if ((corner >> k & 1) != 0)
        index += (axes[k].count - 1) * axes[k].stride;
    lowest = std::min(lowest, net[index]);
  }
  return lowest;
}

/// By de Casteljau's algorithm.
std::array<Determinant::Net, 2> Determinant::halves(const Net &net,
                                                    const Axis &axis) {
  Net low = net, high = net;
  const int64_t stride = axis.stride;
  forEachLine(std::ssize(net), axis.count, stride, [&](int64_t first) {
    for (int64_t level = 1; level < axis.count; ++level) {
      for (int64_t i = 0; i + level < axis.count; ++i) {
        double &entry = high[first + i * stride];
        entry = (entry + high[first + (i + 1) * stride]) / 2;
      }
      low[first + level * stride] = high[first];
    }
  });
  return {std::move(low), std::move(high)};
}

/// Second differences tell how far a net is from its polynomial.
const Determinant::Axis &Determinant::roughestAxis(const Net &net) const {
  return *std::ranges::max_element(axes, {}, [&](const Axis &axis) {
    double largest = 0;
    const int64_t stride = axis.stride;
    forEachLine(std::ssize(net), axis.count, stride, [&](int64_t first) {
      for (int64_t i = 1; i + 1 < axis.count; ++i) {
        const double *at = &net[first + i * stride];
        largest =
            std::max(largest, std::abs(at[-stride] - 2 * *at + at[stride]));
      }
    });
    return largest;
  });
}

/// Halves the box with the lowest corner, until that is below the level or no
/// box's bound is.
bool Determinant::fallsBelow(Net net, double level) const {
  std::multimap<double, Net> open;
  auto add = [&](Net &box) {
    const double corner = lowestCorner(box);
    if (std::ranges::min(box) < level)
      open.emplace(corner, std::move(box));
  };
  add(net);
  for (int split = 0; split < kMaxSplits && !open.empty(); ++split) {
    const auto box = open.extract(open.begin());
    if (box.key() < level)
      return true;
    for (Net &half : halves(box.mapped(), roughestAxis(box.mapped())))
      add(half);
  }
  return false;
}

Determinant::Signs Determinant::signsOf(std::span<const double> samples,
                                        double noise) {
  Signs signs;
  double low = samples.front(), high = low;
  for (double value : samples) {
    signs.isFinite &= std::isfinite(value);
    low = std::min(low, value);
    high = std::max(high, value);
  }
  signs.positive = high > noise;
  signs.negative = low < -noise;
  if (!signs.isFinite || (signs.positive && signs.negative) ||
      std::abs(high / 2 + low / 2) - overshoot * (high / 2 - low / 2) > noise)
    return signs;

  if (low <= noise && high >= -noise)
    findZeros(samples, noise, signs);
  if (!isExact || signs.positive == signs.negative)
    return signs;
  findNet(samples, signs.positive ? 1 : -1);
  if (std::ranges::all_of(whole, [&](double bound) { return bound > noise; }))
    return signs;
  // No sample lies where the cube is collapsed, but a corner does.
  signs.vanishesOnRim |= lowestCorner(whole) <= noise;
  if (fallsBelow(whole, -overshoot * noise - kNetError * std::max(-low, high)))
    signs.positive = signs.negative = true;
  return signs;
}

} // namespace nek
