// The interior-penalty Laplacian of sipg.nek, in both of deal.II's loops.
#include "Cube.h"
#include "Measure.h"

#include <deal.II/fe/fe_dgq.h>
#include <deal.II/matrix_free/tools.h>

#include <cmath>

using namespace dealii;
using namespace peer;

namespace {

/// The value of `sigma` in sipg.nek.
constexpr double kPenalty = 100;
/// The integral of (x + 2y + 3z)^2 over the unit cube's boundary.
constexpr double kBoundaryMass = 197.0 / 3;

constexpr auto kGradients = EvaluationFlags::gradients;

/// `factors` is null on affine cells, for which deal.II has a faster path.
template <int Degree>
struct Kernels {
  using Cell = FEEvaluation<3, Degree, Degree + 1, 1, double, Lanes>;
  using Face = FEFaceEvaluation<3, Degree, Degree + 1, 1, double, Lanes>;
  static constexpr unsigned kPoints = Cell::static_n_q_points;

  static auto both() { return EvaluationFlags::values | kGradients; }

  static void cellTerms(Cell &phi, const Lanes *factors, unsigned batch) {
    if (factors)
      return applyMetric<kPoints>(factors, batch, phi.begin_gradients());
    for (unsigned q = 0; q < kPoints; ++q)
      phi.submit_gradient(phi.get_gradient(q), q);
  }

  /// Both sides' normals point out of `inner`.
  template <bool TestsOuter>
  static void interiorTerms(Face &inner, Face &outer) {
    for (unsigned q = 0; q < Face::static_n_q_points; ++q) {
      const Lanes jump = inner.get_value(q) - outer.get_value(q);
      const Lanes flux =
          kPenalty * jump - 0.5 * (inner.get_normal_derivative(q) +
                                   outer.get_normal_derivative(q));
      inner.submit_value(flux, q);
      inner.submit_normal_derivative(-0.5 * jump, q);
      if constexpr (TestsOuter) {
        outer.submit_value(-flux, q);
        outer.submit_normal_derivative(-0.5 * jump, q);
      }
    }
  }

  static void boundaryTerms(Face &phi) {
    for (unsigned q = 0; q < Face::static_n_q_points; ++q) {
      const Lanes u = phi.get_value(q);
      phi.submit_value(2 * kPenalty * u - phi.get_normal_derivative(q), q);
      phi.submit_normal_derivative(-u, q);
    }
  }

  static void faceCentric(const Batches &batches, const Lanes *factors,
                          Field &y, const Field &x) {
    const Worker cells = [&](auto &, Field &y, const Field &x, Range range) {
      Cell phi(batches);
      for (unsigned batch = range.first; batch < range.second; ++batch) {
        phi.reinit(batch);
        phi.gather_evaluate(x, kGradients);
        cellTerms(phi, factors, batch);
        phi.integrate_scatter(kGradients, y);
      }
    };
    const Worker interior = [&](auto &, Field &y, const Field &x, Range range) {
      Face inner(batches, true), outer(batches, false);
      for (unsigned batch = range.first; batch < range.second; ++batch) {
        inner.reinit(batch);
        outer.reinit(batch);
        inner.gather_evaluate(x, both());
        outer.gather_evaluate(x, both());
        interiorTerms</*TestsOuter=*/true>(inner, outer);
        inner.integrate_scatter(both(), y);
        outer.integrate_scatter(both(), y);
      }
    };
    const Worker boundary = [&](auto &, Field &y, const Field &x, Range range) {
      Face phi(batches, true);
      for (unsigned batch = range.first; batch < range.second; ++batch) {
        phi.reinit(batch);
        phi.gather_evaluate(x, both());
        boundaryTerms(phi);
        phi.integrate_scatter(both(), y);
      }
    };
    batches.loop(cells, interior, boundary, y, x, /*zero_dst_vector=*/true,
                 Batches::DataAccessOnFaces::gradients,
                 Batches::DataAccessOnFaces::gradients);
  }

  /// Reads each cell's own values once, and writes its result once.
  static void elementCentric(const Batches &batches, const Lanes *factors,
                             Field &y, const Field &x) {
    const Worker cells = [&](auto &, Field &y, const Field &x, Range range) {
      Cell phi(batches);
      Face inner(batches, true), outer(batches, false);
      std::array<Lanes, kPoints> sum;
      for (unsigned batch = range.first; batch < range.second; ++batch) {
        phi.reinit(batch);
        phi.read_dof_values(x);
        Lanes *u = phi.begin_dof_values();
        phi.evaluate(kGradients);
        cellTerms(phi, factors, batch);
        phi.integrate(kGradients, sum.data());
        for (unsigned face = 0; face < 6; ++face) {
          inner.reinit(batch, face);
          inner.evaluate(u, both());
          if (batches.get_faces_by_cells_boundary_id(batch, face)[0] ==
              numbers::internal_face_boundary_id) {
            outer.reinit(batch, face);
            outer.gather_evaluate(x, both());
            interiorTerms</*TestsOuter=*/false>(inner, outer);
          } else {
            boundaryTerms(inner);
          }
          inner.integrate(both());
          for (unsigned i = 0; i < kPoints; ++i)
            sum[i] += inner.begin_dof_values()[i];
        }
        std::copy(sum.begin(), sum.end(), u);
        phi.set_dof_values(y);
      }
    };
    batches.loop_cell_centric(cells, y, x, /*zero_dst_vector=*/false,
                              Batches::DataAccessOnFaces::gradients);
  }
};

using Loop = void (*)(const Batches &, const Lanes *, Field &, const Field &);

template <int Degree = kMinDegree>
Loop selectLoop(bool byElement, int degree) {
  if constexpr (Degree < kMaxPenaltyDegree)
    if (degree != Degree)
      return selectLoop<Degree + 1>(byElement, degree);
  return byElement ? Kernels<Degree>::elementCentric
                   : Kernels<Degree>::faceCentric;
}

} // namespace

void peer::measureInteriorPenalty(bool isAffine, int degree, double numDofs) {
  Triangulation<3> mesh;
  makeCube(mesh, std::max(2L, std::lround(std::cbrt(numDofs) / (degree + 1))),
           isAffine);
  DoFHandler<3> dofs(mesh);
  dofs.distribute_dofs(FE_DGQ<3>(degree));
  AffineConstraints<double> unconstrained;
  unconstrained.close();

  Field linear(dofs.n_dofs()), rough(dofs.n_dofs()), firstResult;
  // The consistency terms on the boundary take off twice the cells' energy.
  const double energy =
      2 * kPenalty * kBoundaryMass - setLinearFunction(dofs, linear);
  std::generate(rough.begin(), rough.end(), randomValue);

  for (bool byElement : {false, true}) {
    Batches::AdditionalData options;
    options.tasks_parallel_scheme = Batches::AdditionalData::none;
    options.mapping_update_flags_inner_faces =
        options.mapping_update_flags_boundary_faces =
            update_gradients | update_JxW_values | update_normal_vectors;
    if (byElement)
      MatrixFreeTools::categorize_by_boundary_ids(mesh, options);
    Batches batches;
    batches.reinit(MappingQ<3>(1), dofs, unconstrained,
                   Quadrature<1>(QGauss<1>(degree + 1)), options);
    AlignedVector<Lanes> factors;
    if (!isAffine)
      factors = computeFactors(batches, /*withMetric=*/true);

    Field x, y;
    batches.initialize_dof_vector(x);
    batches.initialize_dof_vector(y);
    const Loop loop = selectLoop(byElement, degree);
    auto apply = [&] {
      loop(batches, isAffine ? nullptr : factors.data(), y, x);
    };
    std::copy(linear.begin(), linear.end(), x.begin());
    std::fill(y.begin(), y.end(), NAN);
    apply();
    double error = std::fabs(x * y / energy - 1);

    // A linear function has no jumps, so the loops must also agree on another.
    std::copy(rough.begin(), rough.end(), x.begin());
    const double seconds = bestSeconds(apply);
    if (byElement)
      error += (firstResult -= y).l2_norm() / y.l2_norm();
    else
      firstResult = y;
    report(byElement ? "ElementCentric" : "FaceCentric", x.size(), seconds,
           error);
  }
}
