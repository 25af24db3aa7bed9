// Nektar++'s MatrixFree operators, compiled for the host's vector width.
#ifndef NEKC_TEST_BENCHMARK_NEKTAR_KERNELS_H
#define NEKC_TEST_BENCHMARK_NEKTAR_KERNELS_H

#include <LibUtilities/BasicUtils/ShapeType.hpp>
#include <LibUtilities/BasicUtils/SharedArray.hpp>
#include <LibUtilities/Foundations/Basis.h>

#include <functional>
#include <vector>

namespace peer {

using Values = Nektar::Array<Nektar::OneD, double>;
using Components = Nektar::Array<Nektar::OneD, Values>;

/// The element count is a multiple of this, so that no vector has idle lanes.
constexpr int kMaxLanes = 8;
constexpr int kMaxDegree = 7;
constexpr double kLambda = 1.5;

enum class Operator { Helmholtz, Mass, Bwd, IProduct, Deriv, IProductDeriv };

/// An operator on a block of alike elements, in types whose layout does not
/// depend on the vector width.
struct Problem {
  Operator op;
  bool curved;
  std::vector<Nektar::LibUtilities::BasisSharedPtr> basis;
  int numElements, numModes, numPoints;
  /// Geometric factors. An affine element has them at point 0 alone.
  std::function<double(int element, int point)> jacobian;
  std::function<double(int element, int point, int entry)> derivFactor;
  /// Element after element, as Nektar++ stores fields.
  Components input, output;
  /// Between the two halves of the mass operator.
  Values atPoints;
};

/// Sets up the operator. The result maps `problem.input` to `problem.output`.
template <Nektar::LibUtilities::ShapeType Shape>
std::function<void()> makeMatrixFree(Problem &problem);

} // namespace peer

#endif // NEKC_TEST_BENCHMARK_NEKTAR_KERNELS_H
