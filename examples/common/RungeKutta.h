// Steps du/dt = rhs(u) by the classical Runge-Kutta method.

#ifndef NEKC_EXAMPLES_RUNGEKUTTA_H
#define NEKC_EXAMPLES_RUNGEKUTTA_H

#include "Context.h"
#include "Report.h"

#include <limits>
#include <stdexcept>

namespace example {

template <class Real>
Real getNorm(const std::valarray<Real> &u) {
  return std::sqrt((u * u).sum());
}

/// The largest magnitude among the eigenvalues of rhs's Jacobian at u, roughly:
/// a power iteration on finite differences.
template <class Real>
double estimateSpectralRadius(Context &context, const std::valarray<Real> &u) {
  const std::valarray<Real> slope = context.apply("rhs", u);
  const Real distance =
      std::sqrt(std::numeric_limits<Real>::epsilon()) * (1 + getNorm(u));
  std::valarray<Real> direction(u.size()), nearby;
  for (size_t i = 0; i < u.size(); ++i)
    direction[i] = std::sin(double(i) * i); // Noise.
  for (int iteration = 0; iteration < 30; ++iteration) {
    nearby = u + distance / getNorm(direction) * direction;
    context.apply("rhs", nearby, direction);
    direction -= slope;
  }
  return getNorm(direction) / distance;
}

/// Takes u to `options.time`, with the operator `rhs`. Unless the options give
/// the number of steps, it takes enough to be stable.
template <class Real>
void rungeKutta(Context &context, const Options &options,
                std::valarray<Real> &u) {
  auto requireFinite = [](double value) {
    if (!std::isfinite(value))
      throw std::runtime_error("the solution is not finite: check the initial "
                               "state, or take more --steps");
    return value;
  };
  // The method is stable on a half disc of radius 2.6.
  constexpr double kSafeRadius = 2;
  const int steps =
      options.steps
          ? options.steps
          : 1 + int(requireFinite(estimateSpectralRadius(context, u)) *
                    options.time / kSafeRadius);
  const Real dt = options.time / steps;

  std::valarray<Real> slope, stage, change(u.size());
  const double start = getSeconds();
  for (int step = 0; step < steps; ++step) {
    showProgress("step", step, steps);
    context.apply("rhs", u, slope);
    change = dt / 6 * slope;
    for (auto [advance, weight] :
         {std::pair(dt / 2, dt / 3), {dt / 2, dt / 3}, {dt, dt / 6}}) {
      stage = u + advance * slope;
      context.apply("rhs", stage, slope);
      change += weight * slope;
    }
    u += change;
  }
  requireFinite(getNorm(u));
  reportCount("steps", steps);
  report("seconds", getSeconds() - start);
}

} // namespace example

#endif // NEKC_EXAMPLES_RUNGEKUTTA_H
