// Times a CEED bake-off operator in deal.II, global vector to global vector.
#include "Measure.h"

#include <deal.II/base/mpi.h>
#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_handler.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/tria.h>
#include <deal.II/lac/affine_constraints.h>
#include <deal.II/lac/la_parallel_vector.h>
#include <deal.II/matrix_free/fe_evaluation.h>
#include <deal.II/matrix_free/matrix_free.h>

#include <cmath>
#include <map>
#include <random>
#include <string>

using namespace dealii;

namespace {

using Lanes = VectorizedArray<double>;
using Field = LinearAlgebra::distributed::Vector<double>;
using Batches = MatrixFree<3, double, Lanes>;
using Range = std::pair<unsigned, unsigned>;
using Kernel = void (*)(const Batches &, const Lanes *factors, Field &y,
                        const Field &x, const Range &);
static_assert(Lanes::size() >= 4, "a fair comparison needs AVX2 or AVX-512");

constexpr int kMinDegree = 2, kMaxDegree = 8;

/// Mass and Poisson with p + 2 Gauss points; Poisson with p + 1 Lobatto points.
enum class Problem { BP1, BP3, BP5 };

constexpr int pointsPerDirection(Problem problem, int degree) {
  return problem == Problem::BP5 ? degree + 1 : degree + 2;
}

/// w det J for the mass operator; else the upper half of w det J J^-1 J^-T.
constexpr int factorsPerPoint(Problem problem) {
  return problem == Problem::BP1 ? 1 : 6;
}

} // namespace

template <Problem Kind, int Degree>
static void applyBatches(const Batches &batches, const Lanes *factors, Field &y,
                         const Field &x, const Range &range) {
  constexpr int kLine = pointsPerDirection(Kind, Degree);
  constexpr unsigned kPoints = kLine * kLine * kLine;
  constexpr auto kFlags = Kind == Problem::BP1 ? EvaluationFlags::values
                                               : EvaluationFlags::gradients;
  FEEvaluation<3, Degree, kLine, 1, double, Lanes> phi(batches);
  for (unsigned batch = range.first; batch < range.second; ++batch) {
    phi.reinit(batch);
    phi.gather_evaluate(x, kFlags);
    const Lanes *g =
        factors + std::size_t(batch) * kPoints * factorsPerPoint(Kind);
    if constexpr (Kind == Problem::BP1) {
      Lanes *u = phi.begin_values();
      for (unsigned q = 0; q < kPoints; ++q)
        u[q] *= g[q];
    } else {
      Lanes *du = phi.begin_gradients();
      for (unsigned q = 0; q < kPoints; ++q, g += factorsPerPoint(Kind)) {
        const Lanes a = du[q], b = du[kPoints + q], c = du[2 * kPoints + q];
        du[q] = g[0] * a + g[1] * b + g[2] * c;
        du[kPoints + q] = g[1] * a + g[3] * b + g[4] * c;
        du[2 * kPoints + q] = g[2] * a + g[4] * b + g[5] * c;
      }
    }
    phi.integrate_scatter(kFlags, y);
  }
}

template <int Degree = kMinDegree>
static Kernel selectKernel(Problem problem, int degree) {
  if constexpr (Degree < kMaxDegree)
    if (degree != Degree)
      return selectKernel<Degree + 1>(problem, degree);
  return problem == Problem::BP1   ? applyBatches<Problem::BP1, Degree>
         : problem == Problem::BP3 ? applyBatches<Problem::BP3, Degree>
                                   : applyBatches<Problem::BP5, Degree>;
}

static double randomValue() {
  static std::mt19937_64 generator(1);
  return std::uniform_real_distribution<double>(-1, 1)(generator);
}

/// The unit cube, its interior vertices moved by up to 0.15 h per coordinate.
static void makeMesh(Triangulation<3> &mesh, unsigned cellsPerSide) {
  GridGenerator::subdivided_hyper_cube(mesh, cellsPerSide);
  const double h = 1.0 / cellsPerSide;
  for (auto vertex = mesh.begin_vertex(); vertex != mesh.end_vertex();
       ++vertex) {
    Point<3> &x = vertex->vertex();
    const auto [low, high] = std::minmax({x[0], x[1], x[2]});
    if (low > h / 2 && high < 1 - h / 2)
      for (unsigned d = 0; d < 3; ++d)
        x[d] += 0.15 * h * randomValue();
  }
}

/// The stored factors, as [batch][point][factor].
static AlignedVector<Lanes> computeFactors(Problem problem,
                                           const Batches &batches) {
  FEEvaluation<3, -1, 0, 1, double, Lanes> geometry(batches);
  AlignedVector<Lanes> factors(std::size_t(batches.n_cell_batches()) *
                               geometry.n_q_points * factorsPerPoint(problem));
  Lanes *next = factors.data();
  for (unsigned batch = 0; batch < batches.n_cell_batches(); ++batch) {
    geometry.reinit(batch);
    for (unsigned q = 0; q < geometry.n_q_points; ++q) {
      const Lanes weight = geometry.JxW(q);
      if (problem == Problem::BP1) {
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

/// Sets `u` to a function whose energy u^T A u is known, and returns that.
static double setKnownFunction(Problem problem, const DoFHandler<3> &dofs,
                               Field &u) {
  if (problem == Problem::BP1) {
    u = 1;
    return 1;
  }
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

static void measure(Problem problem, int degree, double numDofs) {
  Triangulation<3> mesh;
  makeMesh(mesh, std::max(1L, std::lround((std::cbrt(numDofs) - 1) / degree)));
  DoFHandler<3> dofs(mesh);
  dofs.distribute_dofs(FE_Q<3>(degree));

  const int line = pointsPerDirection(problem, degree);
  const Quadrature<1> rule = problem == Problem::BP5
                                 ? Quadrature<1>(QGaussLobatto<1>(line))
                                 : Quadrature<1>(QGauss<1>(line));
  const MappingQ<3> trilinear(1);
  AffineConstraints<double> unconstrained;
  unconstrained.close();
  Batches::AdditionalData options;
  options.tasks_parallel_scheme = Batches::AdditionalData::none;
  Batches batches;
  batches.reinit(trilinear, dofs, unconstrained, rule, options);

  const AlignedVector<Lanes> factors = computeFactors(problem, batches);
  const Kernel kernel = selectKernel(problem, degree);
  const std::function<void(const Batches &, Field &, const Field &,
                           const Range &)>
      worker =
          [&](const Batches &, Field &y, const Field &x, const Range &range) {
            kernel(batches, factors.data(), y, x, range);
          };
  Field x, y;
  batches.initialize_dof_vector(x);
  batches.initialize_dof_vector(y);
  auto apply = [&] {
    batches.cell_loop(worker, y, x, /*zero_dst_vector=*/true);
  };

  // Any entry of y that the loop fails to zero makes the error NaN.
  const double energy = setKnownFunction(problem, dofs, x);
  std::fill(y.begin(), y.end(), NAN);
  apply();
  const double error = std::fabs(x * y / energy - 1);

  std::generate(x.begin(), x.end(), randomValue);
  peer::report("MatrixFree", x.size(), peer::bestSeconds(apply), error);
}

int main(int argc, char **argv) {
  const std::map<std::string, Problem> problems = {
      {"bp1", Problem::BP1}, {"bp3", Problem::BP3}, {"bp5", Problem::BP5}};
  const int degree = argc == 4 ? std::atoi(argv[2]) : 0;
  if (degree < kMinDegree || degree > kMaxDegree || !problems.count(argv[1])) {
    std::fprintf(stderr, "usage: %s bp1|bp3|bp5 %d..%d DOFS\n", argv[0],
                 kMinDegree, kMaxDegree);
    return 2;
  }
  const Utilities::MPI::MPI_InitFinalize mpi(argc, argv, /*max_num_threads=*/1);
  measure(problems.at(argv[1]), degree, std::atof(argv[3]));
}
