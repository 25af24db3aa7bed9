// Times MFEM's partial assembly on hexahedra, and its sparse matrix on
// tetrahedra, global vector to global vector.
#include "Kernels.h"
#include "Measure.h"

#include <mfem.hpp>

#include <cmath>
#include <map>
#include <string>

using namespace mfem;

namespace {

// Every function here is made from f = x + 2y + 3z on the unit cube: a scalar
// input is f, a vector is f d with d = (3, 1, 2), and kappa is 1 + f.
constexpr double kSlope[] = {1, 2, 3}, kDirection[] = {3, 1, 2};
constexpr double kSlopeSquared = 14, kDirectionSquared = 14;
constexpr double kSlopeAlongDirection = 11;

// The integrals of f^2 and of kappa |grad f|^2.
constexpr double kMassEnergy = 61.0 / 6;
constexpr double kDiffusionEnergy = 4 * kSlopeSquared;

/// The spaces, rule and coefficients of integrators.nek, and its operators.
class Problem {
public:
  Problem(int degree, int cellsPerSide);

  void mass();
  void helmholtz();
  void convection();
  void vectorMass();
  void vectorDiffusion();
  void vectorConvection();

private:
  /// Times the sum of the integrators, which it takes over. `energy` is the
  /// exact u^T A u for the input `u`.
  void measure(const char *variant, GridFunction &u, double energy,
               std::initializer_list<BilinearFormIntegrator *> integrators);

  /// Likewise for a scalar integrator on each component of `velocity`.
  void measureByComponent(double energy, BilinearFormIntegrator *integrator);

  void assemble(BilinearForm &form,
                std::initializer_list<BilinearFormIntegrator *> integrators);

  Mesh mesh;
  H1_FECollection elements;
  FiniteElementSpace scalars, vectors;
  const IntegrationRule &rule;
  GridFunction f, kappaValues, velocity;
  GridFunctionCoefficient kappa;
};

} // namespace

static void timeAndCheck(const char *variant, const Operator &op, Vector &u,
                         double energy) {
  // Any entry of y that the operator fails to set makes the error NaN.
  Vector y(u.Size());
  y = NAN;
  const double seconds = peer::bestSeconds([&] { op.Mult(u, y); });
  peer::report(variant, u.Size(), seconds, std::fabs(u * y / energy - 1));
}

Problem::Problem(int degree, int cellsPerSide)
    : mesh(Mesh::MakeCartesian3D(cellsPerSide, cellsPerSide, cellsPerSide,
                                 Element::HEXAHEDRON, 1, 1, 1,
                                 /*sfc_ordering=*/false)),
      elements(degree, 3), scalars(&mesh, &elements),
      vectors(&mesh, &elements, 3),
      rule(IntRules.Get(Geometry::CUBE,
                        2 * peer::pointsPerDirection(degree) - 1)),
      f(&scalars), kappaValues(&scalars), velocity(&vectors),
      kappa(&kappaValues) {
  // Numbers DoFs as the elements first reach them, as `nekc bench` does.
  scalars.ReorderElementToDofTable();
  vectors.ReorderElementToDofTable();
  FunctionCoefficient linear([](const Vector &x) { return x * kSlope; });
  f.ProjectCoefficient(linear);
  for (int i = 0; i < f.Size(); ++i) {
    kappaValues[i] = 1 + f[i];
    for (int d = 0; d < 3; ++d)
      velocity[vectors.DofToVDof(i, d)] = kDirection[d] * f[i];
  }
}

void Problem::assemble(
    BilinearForm &form,
    std::initializer_list<BilinearFormIntegrator *> integrators) {
  for (BilinearFormIntegrator *integrator : integrators) {
    integrator->SetIntRule(&rule);
    form.AddDomainIntegrator(integrator);
  }
  form.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  form.Assemble();
}

void Problem::measure(
    const char *variant, GridFunction &u, double energy,
    std::initializer_list<BilinearFormIntegrator *> integrators) {
  BilinearForm form(u.FESpace());
  assemble(form, integrators);
  timeAndCheck(variant, form, u, energy);
}

void Problem::measureByComponent(double energy,
                                 BilinearFormIntegrator *integrator) {
  BilinearForm form(&scalars);
  assemble(form, {integrator});
  const int size = scalars.GetVSize();
  const Array<int> offsets({0, size, 2 * size, 3 * size});
  BlockDiagonalPreconditioner blocks(offsets);
  for (int d = 0; d < 3; ++d)
    blocks.SetDiagonalBlock(d, &form);
  timeAndCheck("ByComponent", blocks, velocity, energy);
}

void Problem::mass() {
  measure("Recompiled", f, kMassEnergy, {new MassIntegrator});
}

void Problem::helmholtz() {
  measure("Recompiled", f, kDiffusionEnergy + kMassEnergy,
          {new DiffusionIntegrator(kappa), new MassIntegrator});
}

void Problem::convection() {
  VectorGridFunctionCoefficient a(&velocity);
  measure("Packaged", f, kSlopeAlongDirection * kMassEnergy,
          {new ConvectionIntegrator(a)});
}

void Problem::vectorMass() {
  const double energy = kDirectionSquared * kMassEnergy;
  measure("Packaged", velocity, energy, {new VectorMassIntegrator});
  measureByComponent(energy, new MassIntegrator);
}

void Problem::vectorDiffusion() {
  const double energy = kDirectionSquared * kDiffusionEnergy;
  measure("Packaged", velocity, energy, {new VectorDiffusionIntegrator(kappa)});
  measureByComponent(energy, new DiffusionIntegrator(kappa));
}

void Problem::vectorConvection() {
  ConstantCoefficient one(1);
  auto *integrator = new VectorConvectionNLFIntegrator(one);
  integrator->SetIntRule(&rule);
  NonlinearForm form(&vectors);
  form.SetAssemblyLevel(AssemblyLevel::PARTIAL);
  form.AddDomainIntegrator(integrator);
  form.Setup();
  timeAndCheck("Packaged", form, velocity,
               kSlopeAlongDirection * kDirectionSquared * kMassEnergy);
}

/// The Poisson matrix in compressed rows.
static void measureSparse(int degree, int cellsPerSide) {
  Mesh mesh = Mesh::MakeCartesian3D(cellsPerSide, cellsPerSide, cellsPerSide,
                                    Element::TETRAHEDRON);
  H1_FECollection elements(degree, 3);
  FiniteElementSpace space(&mesh, &elements);
  space.ReorderElementToDofTable();
  BilinearForm form(&space);
  form.AddDomainIntegrator(new DiffusionIntegrator);
  form.UsePrecomputedSparsity();

  // The grid has few distinct Jacobians, which makes assembly quick.
  std::map<std::vector<long>, DenseMatrix> matrices;
  for (int element = 0; element < mesh.GetNE(); ++element) {
    DenseMatrix jacobian(3);
    mesh.GetElementJacobian(element, jacobian);
    std::vector<long> key;
    for (int i = 0; i < 9; ++i)
      key.push_back(std::lround(1e6 * cellsPerSide * jacobian.Data()[i]));
    const auto [entry, isNew] = matrices.try_emplace(key);
    if (isNew)
      form.ComputeElementMatrix(element, entry->second);
    form.AssembleElementMatrix(element, entry->second, /*skip_zeros=*/0);
  }
  form.Finalize(/*skip_zeros=*/0);
  form.SpMat().SortColumnIndices();

  GridFunction f(&space);
  FunctionCoefficient linear([](const Vector &x) { return x * kSlope; });
  f.ProjectCoefficient(linear);
  timeAndCheck("CSR", form.SpMat(), f, kSlopeSquared);
}

static int cellsPerSide(int degree, double nodes) {
  return std::max(1L, std::lround((std::cbrt(nodes) - 1) / degree));
}

int main(int argc, char **argv) {
  struct Case {
    void (Problem::*run)();
    int components;
  };
  const std::map<std::string, Case> cases = {
      {"mass", {&Problem::mass, 1}},
      {"helmholtz", {&Problem::helmholtz, 1}},
      {"convection", {&Problem::convection, 1}},
      {"vector_mass", {&Problem::vectorMass, 3}},
      {"vector_diffusion", {&Problem::vectorDiffusion, 3}},
      {"vector_convection", {&Problem::vectorConvection, 3}}};
  const int degree = argc == 4 ? std::atoi(argv[2]) : 0;
  if (degree > 0 && argv[1] == std::string("poisson_tet")) {
    measureSparse(degree, cellsPerSide(degree, std::atof(argv[3])));
    return 0;
  }
  if (degree < peer::kMinDegree || degree > peer::kMaxDegree ||
      !cases.count(argv[1])) {
    std::fprintf(stderr, "usage: %s OPERATOR %d..%d DOFS\n", argv[0],
                 peer::kMinDegree, peer::kMaxDegree);
    return 2;
  }
  peer::replaceMassKernels();
  peer::replaceDiffusionKernels();

  const auto [run, components] = cases.at(argv[1]);
  Problem problem(degree,
                  cellsPerSide(degree, std::atof(argv[3]) / components));
  (problem.*run)();
}
