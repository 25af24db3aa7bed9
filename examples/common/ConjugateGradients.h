// Conjugate gradients, with Jacobi's preconditioner.

#ifndef NEKC_EXAMPLES_CONJUGATEGRADIENTS_H
#define NEKC_EXAMPLES_CONJUGATEGRADIENTS_H

#include "Context.h"

#include <functional>

namespace example {

/// Solves with a symmetric operator that is positive on the residuals.
class ConjugateGradients {
public:
  /// y = A x.
  using Product = std::function<void(const Vector &x, Vector &y)>;

  ConjugateGradients(Product product, const Vector &diagonal);
  /// For the operator `name`, and the operator `name`_diagonal.
  ConjugateGradients(Context &context, const std::string &name);

  /// Improves x until the residual is `tolerance` times b, in the norm that the
  /// diagonal gives. Returns the iterations, and throws if it fails.
  int solve(const Vector &b, Vector &x);

  double tolerance = 1e-13;
  bool showsProgress = false;

private:
  Product product;
  Vector inverseDiagonal, residual, direction, image;
};

} // namespace example

#endif // NEKC_EXAMPLES_CONJUGATEGRADIENTS_H
