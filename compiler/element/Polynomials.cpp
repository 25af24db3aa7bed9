// Polynomials and quadrature on [-1, 1].

#include "element/Polynomials.h"

#include "element/Memo.h"

#include <numbers>
#include <numeric>
#include <tuple>

using namespace nekc;
using namespace nekc::precise;

Real precise::power(Real x, int n) {
  Real result = 1;
  for (int i = 0; i < n; ++i)
    result *= x;
  return result;
}

/// The two terms of the recurrence whose difference is the polynomial.
static std::pair<Real, Real> recurrenceTerms(Jacobi jacobi, Real x) {
  auto [degree, a, b] = jacobi;
  if (degree == 0)
    return {1, 0};
  Real previous = 1;
  std::pair<Real, Real> terms = {(a + b + 2) * x / 2, Real(b - a) / 2};
  for (int n = 2; n <= degree; ++n) {
    Real current = terms.first - terms.second;
    Real s = (2 * n) + a + b;
    Real scale = 1 / (2 * n * (n + a + b) * (s - 2));
    terms = {scale * (s - 1) * (s * (s - 2) * x + (a - b) * (a + b)) * current,
             scale * 2 * (n + a - 1) * (n + b - 1) * s * previous};
    previous = current;
  }
  return terms;
}

Real Jacobi::value(Real x) const {
  auto [first, second] = recurrenceTerms(*this, x);
  return difference(first, second);
}

Real Jacobi::derivative(Real x, int order) const {
  if (order == 0)
    return value(x);
  if (n == 0)
    return 0;
  return (n + alpha + beta + 1) *
         Jacobi{n - 1, alpha + 1, beta + 1}.derivative(x, order - 1) / 2;
}

/// Newton's method on the polynomial divided by its known roots.
static Real nextRoot(Jacobi jacobi, std::span<const Real> known, Real x) {
  // Convergence is quadratic, so the error after such a step is rounding.
  constexpr Real kLastStep = 1e-15L;
  Real step = 1;
  while (std::abs(step) > kLastStep) {
    Real poles = 0;
    for (Real root : known)
      poles += 1 / (x - root);
    auto [first, second] = recurrenceTerms(jacobi, x);
    Real value = first - second;
    step = value / (jacobi.derivative(x) - poles * value);
    x -= step;
  }
  return x;
}

Vector Jacobi::roots() const {
  Vector result;
  for (int i = 0; i < n; ++i) {
    Real chebyshev = -std::cos(std::numbers::pi_v<Real> * (i + 0.5L) / n);
    Real guess = i == 0 ? chebyshev : (chebyshev + result.back()) / 2;
    result.push_back(nextRoot(*this, result, guess));
  }
  if (alpha == beta) {
    for (int i = 0; 2 * i < n; ++i) {
      Real distance = (result[n - 1 - i] - result[i]) / 2;
      result[i] = -distance;
      result[n - 1 - i] = distance;
    }
  }
  return result;
}

Real precise::lagrange(std::span<const Real> nodes, int index, Real x,
                       int order) {
  // A node that was rounded to a double still means that node.
  for (Real node : nodes)
    if (difference(x, node) == 0)
      x = node;
  // By order: the derivatives of the product so far, and their terms' sizes.
  std::array<Real, 3> derivatives = {1};
  std::array<Real, 3> sizes = {1};
  for (int other = 0; other < std::ssize(nodes); ++other) {
    if (other == index)
      continue;
    Real gap = nodes[index] - nodes[other];
    Real ratio = (x - nodes[other]) / gap;
    for (int k = order; k >= 0; --k) {
      derivatives[k] *= ratio;
      sizes[k] *= std::abs(ratio);
      if (k > 0) {
        derivatives[k] += k * derivatives[k - 1] / gap;
        sizes[k] += std::abs(k * derivatives[k - 1] / gap);
      }
    }
  }
  return withoutNoise(derivatives[order], sizes[order]);
}

Matrix precise::differentiationMatrix(std::span<const Real> nodes) {
  int count = static_cast<int>(nodes.size());
  Matrix matrix(count, count);
  for (int row = 0; row < count; ++row)
    for (int column = 0; column < count; ++column)
      matrix(row, column) = lagrange(nodes, column, nodes[row], /*order=*/1);
  return matrix;
}

static Vector linePoints(PointFamily family, int count, int alpha) {
  if (family == PointFamily::Gauss)
    return Jacobi{count, alpha, 0}.roots();
  Vector points = alpha == 0 ? Jacobi{count - 2, 1, 1}.roots()
                             : Jacobi{count - 1, alpha, 1}.roots();
  points.insert(points.begin(), -1);
  if (alpha == 0)
    points.push_back(1);
  return points;
}

/// The weight of a point, up to a factor that is the same for all.
static Real relativeWeight(PointFamily family, int count, int alpha, Real x) {
  if (family == PointFamily::Gauss)
    return 1 /
           (low(x) * high(x) * power(Jacobi{count, alpha, 0}.derivative(x), 2));
  return (alpha == 0 ? 1 : low(x)) /
         power(Jacobi{count - 1, alpha, 0}.value(x), 2);
}

const LineRule &precise::lineRule(PointFamily family, int count, int alpha) {
  static Memo<std::tuple<PointFamily, int, int>, LineRule> memo;
  return memo.get({family, count, alpha}, [&] {
    LineRule rule = {linePoints(family, count, alpha), {}};
    for (Real x : rule.points)
      rule.weights.push_back(relativeWeight(family, count, alpha, x));
    Real sum =
        std::accumulate(rule.weights.begin(), rule.weights.end(), Real(0));
    for (Real &weight : rule.weights)
      weight *= 2 / ((alpha + 1) * sum);
    return rule;
  });
}
