// Conjugate gradients, with Jacobi's preconditioner.

#include "ConjugateGradients.h"

#include "Report.h"

#include <numeric>
#include <stdexcept>

using namespace example;

constexpr int kMaxIterations = 100000;

static double dot(const Vector &a, const Vector &b) {
  return std::transform_reduce(std::begin(a), std::end(a), std::begin(b), 0.0);
}

ConjugateGradients::ConjugateGradients(Product product, const Vector &diagonal)
    : product(std::move(product)), inverseDiagonal(1.0 / diagonal),
      image(diagonal.size()) {}

ConjugateGradients::ConjugateGradients(Context &context,
                                       const std::string &name)
    : ConjugateGradients(
          [&context, name](const Vector &x, Vector &y) {
            context.apply(name.c_str(), x, y);
          },
          context.apply((name + "_diagonal").c_str())) {}

int ConjugateGradients::solve(const Vector &b, Vector &x) {
  image = inverseDiagonal * b;
  const double goal = tolerance * tolerance * dot(b, image);
  product(x, image);
  residual = b - image;
  direction = inverseDiagonal * residual;
  double squaredNorm = dot(residual, direction);

  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    if (std::abs(squaredNorm) <= goal)
      return iteration;
    if (showsProgress)
      showProgress("iteration", iteration);
    product(direction, image);
    const double alpha = squaredNorm / dot(direction, image);
    if (!std::isfinite(alpha) || alpha <= 0)
      throw std::runtime_error("conjugate gradients broke down: the operator "
                               "is not positive, or the data not finite");
    x += alpha * direction;
    residual -= alpha * image;
    image = inverseDiagonal * residual;
    const double previous = std::exchange(squaredNorm, dot(residual, image));
    direction = image + squaredNorm / previous * direction;
  }
  throw std::runtime_error("conjugate gradients did not converge");
}
