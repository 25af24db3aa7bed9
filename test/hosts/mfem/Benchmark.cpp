// Times a whole Poisson solve on curved hexahedra of degree 4: with MFEM's two
// matrix-free paths, and with the adapter.

#include "Kernels.h"
#include "Meshes.h"
#include "nek_mfem_jit.h"

#include <mfem-performance.hpp>

#include <cstdio>
#include <ctime>

using namespace mfem;

namespace {

constexpr int kDegree = 4, kMeshDegree = 2;
constexpr int kRuleDegree = 2 * peer::pointsPerDirection(kDegree) - 1;

template <int Degree>
using TemplatedSpace =
    H1_FiniteElementSpace<H1_FiniteElement<Geometry::CUBE, Degree>>;
using TemplatedDiffusion =
    TIntegrator<TConstantCoefficient<>, TDiffusionKernel>;
/// Vectorised across elements.
using TemplatedForm =
    TBilinearForm<TMesh<TemplatedSpace<kMeshDegree>>, TemplatedSpace<kDegree>,
                  TIntegrationRule<Geometry::CUBE, kRuleDegree>,
                  TemplatedDiffusion>;

/// The CPU time of all threads, as the compiler has one of its own.
double seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

struct Problem {
  explicit Problem(Mesh &mesh) : elements(kDegree, 3), space(&mesh, &elements) {
    space.GetBoundaryTrueDofs(essential);
    ConstantCoefficient one(1);
    LinearForm source(&space);
    source.AddDomainIntegrator(new DomainLFIntegrator(one));
    source.Assemble();
    load = source;
  }

  /// Runs CG with Jacobi, and prints the time since `start`.
  template <typename Form, typename Handle>
  void solve(const char *name, double start, Form &form, Handle &system,
             const Vector &diagonal) const {
    Vector x(load.Size()), b(load), trueX, trueB;
    x = 0.0;
    form.FormLinearSystem(essential, x, b, system, trueX, trueB);
    OperatorJacobiSmoother jacobi(diagonal, essential);
    CGSolver cg;
    cg.SetOperator(*system);
    cg.SetPreconditioner(jacobi);
    cg.SetRelTol(1e-8);
    cg.SetMaxIter(10000);
    const double ready = seconds();
    cg.Mult(trueB, trueX);
    form.RecoverFEMSolution(trueX, b, x);
    const double end = seconds();
    MFEM_VERIFY(cg.GetConverged(), name << " did not converge");
    std::printf("%-26s %8.3f %8.3f %10d %16.10g\n", name, end - start,
                ready - start, cg.GetNumIterations(), x * load);
  }

  H1_FECollection elements;
  FiniteElementSpace space;
  Array<int> essential;
  Vector load;
};

/// Returns the diagonal.
Vector timePartialAssembly(Problem &problem) {
  const double start = seconds();
  BilinearForm form(&problem.space);
  form.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  form.AddDomainIntegrator(
      new DiffusionIntegrator(&IntRules.Get(Geometry::CUBE, kRuleDegree)));
  form.Assemble();
  Vector diagonal(form.Height());
  form.AssembleDiagonal(diagonal);
  OperatorHandle system;
  problem.solve("MFEM, partial assembly", start, form, system, diagonal);
  return diagonal;
}

/// This form has no diagonal, and is given one for nothing.
void timeTemplates(Problem &problem, const Vector &diagonal) {
  const double start = seconds();
  TemplatedForm form(TemplatedDiffusion(TConstantCoefficient<>(1)),
                     problem.space);
  form.Assemble();
  Operator *system = nullptr;
  problem.solve("MFEM, templates with SIMD", start, form, system, diagonal);
  delete system;
}

void timeAdapter(const char *name, Problem &problem,
                 const std::vector<const char *> &options) {
  const double start = seconds();
  nek::MfemForm form(problem.space,
                     nek::compileForMfem(problem.space, "poisson.nek", options),
                     "poisson");
  Vector diagonal(form.Height());
  form.AssembleDiagonal(diagonal);
  OperatorHandle system;
  problem.solve(name, start, form, system, diagonal);
}

} // namespace

int main(int argc, char **argv) {
  const int side = argc == 2 ? std::stoi(argv[1]) : 16;
  Mesh mesh = Mesh::MakeCartesian3D(side, side, side, Element::HEXAHEDRON);
  mesh.SetCurvature(kMeshDegree, /*discont=*/false, 3, Ordering::byNODES);
  mesh.Transform(meshes::bend);
  Problem problem(mesh);
  peer::replaceDiffusionKernels();

  std::printf("%d DoFs\n%-26s %8s %8s %10s %16s\n", problem.load.Size(), "",
              "seconds", "set-up", "iterations", "energy");
  timeTemplates(problem, timePartialAssembly(problem));
  nek::compileForMfem(problem.space, "poisson.nek");
  timeAdapter("nekc, from the cache", problem, {});
  timeAdapter("nekc, compiling", problem, {"--no-cache", "-j", "1"});
}
