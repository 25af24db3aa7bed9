// Times deal.II's operators, and the CEED bake-off problems among them.
#include "Cube.h"
#include "Measure.h"

#include <deal.II/base/mpi.h>
#include <deal.II/fe/fe_q.h>

#include <cmath>
#include <map>
#include <string>

using namespace dealii;
using namespace peer;

namespace {

using Kernel = void (*)(const Batches &, const Lanes *factors, Field &y,
                        const Field &x, const Range &);

constexpr int kMaxDegree = 8;

/// Mass and Poisson with p + 2 Gauss points; Poisson with p + 1 Lobatto points.
enum class Problem { BP1, BP3, BP5 };

constexpr int pointsPerDirection(Problem problem, int degree) {
  return problem == Problem::BP5 ? degree + 1 : degree + 2;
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
    if constexpr (Kind == Problem::BP1) {
      const Lanes *weights = factors + std::size_t(batch) * kPoints;
      Lanes *u = phi.begin_values();
      for (unsigned q = 0; q < kPoints; ++q)
        u[q] *= weights[q];
    } else {
      applyMetric<kPoints>(factors, batch, phi.begin_gradients());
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

/// Sets `u` to a function whose energy u^T A u is known, and returns that.
static double setKnownFunction(Problem problem, const DoFHandler<3> &dofs,
                               Field &u) {
  if (problem == Problem::BP1) {
    u = 1;
    return 1;
  }
  return setLinearFunction(dofs, u);
}

static void measure(Problem problem, int degree, double numDofs) {
  Triangulation<3> mesh;
  makeCube(mesh, std::max(1L, std::lround((std::cbrt(numDofs) - 1) / degree)),
           /*isAffine=*/false);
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

  const AlignedVector<Lanes> factors =
      computeFactors(batches, /*withMetric=*/problem != Problem::BP1);
  const Kernel kernel = selectKernel(problem, degree);
  const Worker worker = [&](const Batches &, Field &y, const Field &x,
                            const Range &range) {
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
  report("MatrixFree", x.size(), bestSeconds(apply), error);
}

int main(int argc, char **argv) {
  const std::map<std::string, Problem> problems = {
      {"bp1", Problem::BP1}, {"bp3", Problem::BP3}, {"bp5", Problem::BP5}};
  const std::map<std::string, bool> isAffine = {{"sipg-affine", true},
                                                {"sipg-trilinear", false}};
  const int degree = argc == 4 ? std::atoi(argv[2]) : 0;
  const bool isPenalty = argc == 4 && isAffine.count(argv[1]);
  if (degree < kMinDegree ||
      degree > (isPenalty ? kMaxPenaltyDegree : kMaxDegree) ||
      !(isPenalty || problems.count(argv[1]))) {
    std::fprintf(stderr,
                 "usage: %s bp1|bp3|bp5 %d..%d DOFS\n"
                 "       %s sipg-affine|sipg-trilinear %d..%d DOFS\n",
                 argv[0], kMinDegree, kMaxDegree, argv[0], kMinDegree,
                 kMaxPenaltyDegree);
    return 2;
  }
  const Utilities::MPI::MPI_InitFinalize mpi(argc, argv, /*max_num_threads=*/1);
  if (isPenalty)
    measureInteriorPenalty(isAffine.at(argv[1]), degree, std::atof(argv[3]));
  else
    measure(problems.at(argv[1]), degree, std::atof(argv[3]));
}
