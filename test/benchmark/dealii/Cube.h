// The mesh, the geometric factors and the known function of deal.II's cases.
#ifndef NEKC_TEST_BENCHMARK_DEALII_CUBE_H
#define NEKC_TEST_BENCHMARK_DEALII_CUBE_H

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_handler.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/tria.h>
#include <deal.II/lac/affine_constraints.h>
#include <deal.II/lac/la_parallel_vector.h>
#include <deal.II/matrix_free/fe_evaluation.h>
#include <deal.II/matrix_free/matrix_free.h>

#include <random>

namespace peer {

using Lanes = dealii::VectorizedArray<double>;
using Field = dealii::LinearAlgebra::distributed::Vector<double>;
using Batches = dealii::MatrixFree<3, double, Lanes>;
using Range = std::pair<unsigned, unsigned>;
using Worker =
    std::function<void(const Batches &, Field &, const Field &, const Range &)>;
static_assert(Lanes::size() >= 4, "a fair comparison needs AVX2 or AVX-512");

constexpr int kMinDegree = 2, kMaxPenaltyDegree = 7;

/// Times both of deal.II's loops for the operator of sipg.nek.
void measureInteriorPenalty(bool isAffine, int degree, double numDofs);

inline double randomValue() {
  static std::mt19937_64 generator(1);
  return std::uniform_real_distribution<double>(-1, 1)(generator);
}

/// The unit cube. Unless it is affine, its interior vertices move by up to
/// 0.15 h per coordinate.
inline void makeCube(dealii::Triangulation<3> &mesh, unsigned cellsPerSide,
                     bool isAffine) {
  dealii::GridGenerator::subdivided_hyper_cube(mesh, cellsPerSide);
  const double h = 1.0 / cellsPerSide;
  for (auto vertex = mesh.begin_vertex(); vertex != mesh.end_vertex();
       ++vertex) {
    dealii::Point<3> &x = vertex->vertex();
    const auto [low, high] = std::minmax({x[0], x[1], x[2]});
    if (!isAffine && low > h / 2 && high < 1 - h / 2)
      for (unsigned d = 0; d < 3; ++d)
        x[d] += 0.15 * h * randomValue();
  }
}

/// As [batch][point][factor]: w det J, or the upper half of w det J J^-1 J^-T.
inline dealii::AlignedVector<Lanes> computeFactors(const Batches &batches,
                                                   bool withMetric) {
  dealii::FEEvaluation<3, -1, 0, 1, double, Lanes> geometry(batches);
  dealii::AlignedVector<Lanes> factors(std::size_t(batches.n_cell_batches()) *
                                       geometry.n_q_points *
                                       (withMetric ? 6 : 1));
  Lanes *next = factors.data();
  for (unsigned batch = 0; batch < batches.n_cell_batches(); ++batch) {
    geometry.reinit(batch);
    for (unsigned q = 0; q < geometry.n_q_points; ++q) {
      const Lanes weight = geometry.JxW(q);
      if (!withMetric) {
        *next++ = weight;
        continue;
      }
      const auto inverseTransposed = geometry.inverse_jacobian(q);
      const auto metric = transpose(inverseTransposed) * inverseTransposed;
      for (unsigned i = 0; i < 3; ++i)
        for (unsigned j = i; j < 3; ++j)
          *next++ = weight * metric[i][j];
    }
  }
  return factors;
}

/// Multiplies a batch's reference gradients, [direction][point], by its metric.
template <unsigned Points>
void applyMetric(const Lanes *factors, unsigned batch, Lanes *du) {
  const Lanes *g = factors + std::size_t(batch) * Points * 6;
  for (unsigned q = 0; q < Points; ++q, g += 6) {
    const Lanes a = du[q], b = du[Points + q], c = du[2 * Points + q];
    du[q] = g[0] * a + g[1] * b + g[2] * c;
    du[Points + q] = g[1] * a + g[3] * b + g[4] * c;
    du[2 * Points + q] = g[2] * a + g[4] * b + g[5] * c;
  }
}

/// Sets u = x + 2y + 3z, and returns the integral of |grad u|^2.
inline double setLinearFunction(const dealii::DoFHandler<3> &dofs, Field &u) {
  using namespace dealii;
  const Tensor<1, 3> slope = Point<3>(1, 2, 3);
  const std::vector<Point<3>> &nodes = dofs.get_fe().get_unit_support_points();
  std::vector<types::global_dof_index> indices(nodes.size());
  for (const auto &cell : dofs.active_cell_iterators()) {
    cell->get_dof_indices(indices);
    for (unsigned node = 0; node < nodes.size(); ++node) {
      Point<3> x;
      for (unsigned v : cell->vertex_indices())
        x += GeometryInfo<3>::d_linear_shape_function(nodes[node], v) *
             cell->vertex(v);
      u[indices[node]] = slope * x;
    }
  }
  return slope.norm_square();
}

} // namespace peer

#endif // NEKC_TEST_BENCHMARK_DEALII_CUBE_H
