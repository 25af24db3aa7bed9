// Compares the adapter with MFEM's own forms, and prints a line for each check.

#include "Meshes.h"
#include "Rules.h"
#include "linked.h"
#include "nek_mfem_jit.h"

#include <cstdio>
#include <functional>

using namespace mfem;

namespace {

constexpr double kTolerance = 1e-11;
constexpr int kBergotPyramids = 0;

struct Case {
  std::string name;
  Mesh (*mesh)();
  int order, meshOrder;
  std::string form;
  Ordering::Type ordering = Ordering::byNODES;
  int basis = BasisType::GaussLobatto;
  bool isLinked = false;
};

/// What neither the numbering nor the partition changes.
struct Outcome {
  double energy, trace;
  int iterations;
};

struct Serial {
  using Mesh = mfem::Mesh;
  using Space = FiniteElementSpace;
  using Function = GridFunction;
  using Form = BilinearForm;
  static MPI_Comm comm() { return MPI_COMM_SELF; }
};

struct Parallel {
  using Mesh = ParMesh;
  using Space = ParFiniteElementSpace;
  using Function = ParGridFunction;
  using Form = ParBilinearForm;
  static MPI_Comm comm() { return MPI_COMM_WORLD; }
};

void report(const std::string &name, bool passed, const std::string &detail) {
  if (Mpi::Root())
    std::printf("%s: mfem: %s: %s\n", passed ? "PASS" : "FAIL", name.c_str(),
                detail.c_str());
  std::fflush(stdout);
}

void expectSmall(const std::string &name, double error) {
  report(name, error <= kTolerance,
         (std::ostringstream() << "error " << error).str());
}

void expectSameCount(const std::string &name, int ours, int theirs) {
  report(name, ours > 0 && std::abs(ours - theirs) <= 1,
         std::to_string(ours) + " and " + std::to_string(theirs));
}

double relativeError(MPI_Comm comm, Vector ours, const Vector &theirs) {
  ours -= theirs;
  return std::sqrt(InnerProduct(comm, ours, ours) /
                   InnerProduct(comm, theirs, theirs));
}

double actionError(MPI_Comm comm, const Operator &ours,
                   const Operator &theirs) {
  Vector x(ours.Width()), y(ours.Height()), expected(ours.Height());
  x.Randomize(1);
  y = NAN;
  ours.Mult(x, y);
  theirs.Mult(x, expected);
  return relativeError(comm, y, expected);
}

/// The iterations of CG with Jacobi, or 0 if it does not converge.
int solve(MPI_Comm comm, const Operator &system, const Vector &diagonal,
          const Vector &b, Vector &x) {
  const Array<int> none;
  OperatorJacobiSmoother jacobi(diagonal, none);
  CGSolver cg(comm);
  cg.SetOperator(system);
  cg.SetPreconditioner(jacobi);
  cg.SetRelTol(1e-6);
  cg.SetMaxIter(1000);
  cg.Mult(b, x);
  return cg.GetConverged() ? cg.GetNumIterations() : 0;
}

void wave(const Vector &x, Vector &y) {
  for (int c = 0; c < y.Size(); ++c)
    y[c] = 2 + std::sin(x.Sum() + (c + 1) * x[0]);
}

template <typename Function>
void project(Function &function) {
  VectorFunctionCoefficient values(function.VectorDim(), wave);
  function.ProjectCoefficient(values);
}

std::shared_ptr<const nek_module> compile(const FiniteElementSpace &space,
                                          const std::string &only) {
  return nek::compileForMfem(space, "forms.nek", {"--only", only.c_str()});
}

/// A case's spaces, coefficients and both its forms.
template <typename Kind>
struct Problem {
  Problem(const Case &test, typename Kind::Mesh &mesh)
      : dim(mesh.Dimension()), isVector(test.form == "elasticity"),
        elements(test.order, dim, test.basis, kBergotPyramids),
        constants(0, dim),
        space(&mesh, &elements, isVector ? dim : 1, test.ordering),
        fieldSpace(&mesh, &elements, isVector ? 2 : 1),
        cells(&mesh, &constants), field(&fieldSpace), density(&cells),
        first(&field, 1), second(&field, isVector ? 2 : 1),
        densityValues(&density), theirs(&space),
        ours(test.isLinked
                 ? nek::MfemForm(space, linked_module, test.form)
                 : nek::MfemForm(space,
                                 compile(space, test.form + "," + test.form +
                                                    "_diagonal"),
                                 test.form)) {
    using rules::WithGauss;
    project(field);
    project(density);
    // As in an implicit time step. Where CG stalls, as it does without this,
    // rounding alone moves the count: even MFEM's own, between partitions.
    density *= 500;
    ours.setField("density", density);
    if (isVector) {
      ours.setField("moduli", field);
      add(new WithGauss<ElasticityIntegrator>(first, second));
      add(new WithGauss<VectorMassIntegrator>(densityValues));
    } else {
      ours.setField("kappa", field);
      add(new WithGauss<DiffusionIntegrator>(first));
      add(new WithGauss<MassIntegrator>(densityValues));
    }
    if (test.form == "robin") {
      ours.setParam("lambda", {lambda.constant});
      ours.setBoundary("wall", wall);
      theirs.AddBoundaryIntegrator(new WithGauss<MassIntegrator>(lambda), wall);
    }
    // It is partial assembly whose diagonal has |P| at hanging nodes.
    if (mesh.Nonconforming())
      theirs.SetAssemblyLevel(AssemblyLevel::PARTIAL);
    theirs.SetDiagonalPolicy(Operator::DIAG_ONE);
  }

  void add(BilinearFormIntegrator *integrator) {
    // Partial assembly keeps this rule.
    integrator->SetIntRule(
        &IntRules.Get(Geometry::CUBE, 2 * elements.GetOrder() + 3));
    theirs.AddDomainIntegrator(integrator);
  }

  int dim;
  bool isVector;
  H1_FECollection elements;
  L2_FECollection constants;
  typename Kind::Space space, fieldSpace, cells;
  typename Kind::Function field, density;
  GridFunctionCoefficient first, second, densityValues;
  ConstantCoefficient lambda{2.5};
  Array<int> wall{{0, 1}};
  typename Kind::Form theirs;
  nek::MfemForm ours;
};

/// Solves with both forms. Without a name, it reports nothing.
template <typename Kind>
Outcome compare(const Case &test, typename Kind::Mesh &mesh,
                const std::string &name) {
  const MPI_Comm comm = Kind::comm();
  const int dim = mesh.Dimension();
  H1_FECollection geometry(test.meshOrder, dim, BasisType::GaussLobatto,
                           kBergotPyramids);
  typename Kind::Space nodes(&mesh, &geometry, dim);
  if (test.meshOrder > 1)
    static_cast<Mesh &>(mesh).SetNodalFESpace(
        static_cast<FiniteElementSpace *>(&nodes));
  mesh.Transform(test.meshOrder > 1 ? meshes::bend : meshes::shear);

  Problem<Kind> problem(test, mesh);
  Array<int> essential;
  problem.space.GetEssentialTrueDofs(Array<int>({1, 0}), essential);
  typename Kind::Function data(&problem.space);
  project(data);
  Vector load(data.Size());
  problem.ours.Mult(data, load);
  const double energy = InnerProduct(comm, data, load);
  load *= 0.5;

  Vector x(data), b(load), trueX, trueB;
  OperatorHandle system;
  problem.ours.FormLinearSystem(essential, x, b, system, trueX, trueB);
  Vector diagonal(trueX.Size()), ones(trueX.Size());
  ones = 1;
  system->AssembleDiagonal(diagonal);
  const Outcome outcome = {energy, InnerProduct(comm, diagonal, ones),
                           solve(comm, *system, diagonal, trueB, trueX)};
  if (name.empty())
    return outcome;

  problem.theirs.Assemble();
  problem.theirs.Finalize();
  expectSmall(name + ", action",
              actionError(comm, problem.ours, problem.theirs));
  Vector theirX(data), theirB(load), theirTrueX, theirTrueB;
  Vector theirDiagonal(diagonal.Size());
  OperatorHandle theirSystem;
  problem.theirs.FormLinearSystem(essential, theirX, theirB, theirSystem,
                                  theirTrueX, theirTrueB);
  problem.theirs.AssembleDiagonal(theirDiagonal);
  theirDiagonal.SetSubVector(essential, 1.0);
  expectSmall(name + ", diagonal",
              relativeError(comm, diagonal, theirDiagonal));
  expectSmall(name + ", constrained action",
              actionError(comm, *system, *theirSystem));
  expectSmall(name + ", right-hand side",
              relativeError(comm, trueB, theirTrueB));
  expectSameCount(
      name + ", CG iterations", outcome.iterations,
      solve(comm, *theirSystem, theirDiagonal, theirTrueB, theirTrueX));
  problem.ours.RecoverFEMSolution(theirTrueX, b, x);
  problem.theirs.RecoverFEMSolution(theirTrueX, theirB, theirX);
  if (Mpi::WorldSize() > 1)
    expectSmall(name + ", recovery", relativeError(comm, x, theirX));
  return outcome;
}

void run(const Case &test) {
  const int ranks = Mpi::WorldSize();
  Mesh whole = test.mesh();
  // Of four ranks, the last has no elements.
  std::vector<int> owners(whole.GetNE());
  for (int element = 0; element < whole.GetNE(); ++element)
    owners[element] = element * std::min(ranks, 3) / whole.GetNE();
  ParMesh part(MPI_COMM_WORLD, whole, owners.data());

  const Outcome serial =
      compare<Serial>(test, whole, ranks == 1 ? test.name + ", serial" : "");
  const std::string name = test.name + ", -n " + std::to_string(ranks);
  const Outcome parallel = compare<Parallel>(test, part, name);
  expectSmall(name + ", energy as in serial",
              std::abs(parallel.energy / serial.energy - 1));
  expectSmall(name + ", trace as in serial",
              std::abs(parallel.trace / serial.trace - 1));
  expectSameCount(name + ", CG iterations as in serial", parallel.iterations,
                  serial.iterations);
}

void expectError(const std::string &words, const std::function<void()> &call) {
  std::string message = "no error";
  try {
    call();
  } catch (const std::runtime_error &error) {
    message = error.what();
  }
  report("refused", message.find(words) != std::string::npos,
         message.substr(0, message.find('\n')));
}

void checkRefusals() {
  const auto link = [](const Mesh &given,
                       const FiniteElementCollection &elements,
                       const char *name = "mass") {
    Mesh mesh(given);
    const FiniteElementSpace space(&mesh, &elements);
    const nek::MfemForm form(space, linked_module, name);
  };
  const H1_FECollection cubic(3, 2);
  const L2_FECollection gauss(3, 2);
  Mesh mesh = meshes::quads();
  expectError("does not have the nodes", [&] { link(mesh, gauss); });
  expectError("does not have the nodes",
              [&] { link(mesh, H1_FECollection(2, 2)); });
  expectError("not values at nodes",
              [&] { link(mesh, H1Pos_FECollection(3, 2)); });
  expectError("not values at nodes",
              [&] { link(mesh, ND_FECollection(3, 2)); });
  expectError("not values at nodes", [&] {
    const L2_FECollection integrals(3, 2, BasisType::IntegratedGLL);
    nek::mfemDeclarations(FiniteElementSpace(&mesh, &integrals));
  });
  expectError("nodes = equispaced", [&] { link(meshes::mixed2D(), cubic); });
  expectError("one block with `shape = seg`",
              [&] { link(meshes::segments(), H1_FECollection(3, 1)); });
  expectError("must be linear", [&] { link(mesh, cubic, "cubic"); });
  expectError("needs vdim 2", [&] { link(mesh, cubic, "elasticity"); });
  expectError("no operator 'typo'", [&] { link(mesh, cubic, "typo"); });
  expectError("the mesh has order 3", [&] {
    Mesh curved(mesh);
    curved.SetCurvature(3);
    link(curved, cubic);
  });
  expectError("up to order 2", [] {
    Mesh mixed = meshes::mixed3D();
    const H1_FECollection bergot(3, 3, BasisType::GaussLobatto,
                                 kBergotPyramids);
    nek::mfemDeclarations(FiniteElementSpace(&mixed, &bergot));
  });
  expectError("pyrtype = 0", [] {
    Mesh mixed = meshes::mixed3D();
    const H1_FECollection fuentes(2, 3);
    nek::mfemDeclarations(FiniteElementSpace(&mixed, &fuentes));
  });

  FiniteElementSpace space(&mesh, &cubic), renumbered(&mesh, &cubic);
  renumbered.ReorderElementToDofTable();
  nek::MfemForm form(space, linked_module, "mass");
  Vector x(space.GetVSize()), y(x.Size()), shorter(1);
  expectError("only `ds(tag)`", [&] {
    const nek::MfemForm faces(space, compile(space, "surface"), "surface");
  });
  expectError("missing.nek",
              [&] { nek::compileForMfem(space, "missing.nek"); });
  expectError("numbered differently",
              [&] { form.setField("kappa", GridFunction(&renumbered)); });
  expectError("no entry for boundary attribute 2",
              [&] { form.setBoundary("wall", Array<int>({1})); });
  expectError("`diagonal(mass)`", [&] { form.AssembleDiagonal(y); });
  expectError("has 1 entries", [&] { form.Mult(x, shorter); });
  mesh.UniformRefinement();
  expectError("has changed", [&] { form.Mult(x, y); });
  space.Update(/*want_transform=*/false);
  expectError("has changed", [&] { form.Mult(x, y); });
}

/// The geometry is discontinuous too, as on a periodic mesh.
void checkDiscontinuous(Mesh mesh) {
  const int dim = mesh.Dimension();
  const L2_FECollection elements(2, dim, BasisType::GaussLegendre,
                                 FiniteElement::VALUE, kBergotPyramids);
  FiniteElementSpace nodes(&mesh, &elements, dim);
  mesh.SetNodalFESpace(&nodes);
  mesh.Transform(meshes::bend);
  FiniteElementSpace space(&mesh, &elements);
  BilinearForm theirs(&space);
  theirs.AddDomainIntegrator(new rules::WithGauss<MassIntegrator>);
  theirs.Assemble();
  theirs.Finalize();
  const nek::MfemForm ours(space, compile(space, "mass"), "mass");
  expectSmall("L2 in " + std::to_string(dim) + "D, action",
              actionError(MPI_COMM_SELF, ours, theirs));
}

/// Against MFEM's own form, assembled now.
template <typename Kind>
double robinError(const nek::MfemForm &ours, typename Kind::Space &space,
                  Array<int> &wall) {
  typename Kind::Form theirs(&space);
  theirs.AddDomainIntegrator(new rules::WithGauss<MassIntegrator>);
  theirs.AddBoundaryIntegrator(new rules::WithGauss<MassIntegrator>, wall);
  theirs.Assemble();
  theirs.Finalize();
  return actionError(Kind::comm(), ours, theirs);
}

void checkHangingBoundary(const std::string &name, Mesh whole) {
  ParMesh mesh(MPI_COMM_WORLD, whole);
  mesh.SetCurvature(2);
  mesh.Transform(meshes::bend);
  const H1_FECollection elements(2, mesh.Dimension());
  ParFiniteElementSpace space(&mesh, &elements);
  nek::MfemForm form(space, compile(space, "walled"), "walled");
  Array<int> wall({1, 0});
  form.setBoundary("wall", wall);
  expectSmall("ds(tag) on hanging " + name + ", -n " +
                  std::to_string(Mpi::WorldSize()),
              robinError<Parallel>(form, space, wall));
}

/// On two ranks the marked face is the one between them.
void checkInteriorMarker() {
  Mesh whole = meshes::quads();
  int face = 0, first = 0, second = -1;
  for (; second < 0; ++face)
    whole.GetFaceElements(face, &first, &second);
  Mesh cut = meshes::verticesOf(whole);
  for (int element = 0; element < whole.GetNE(); ++element)
    cut.AddElement(whole.GetElement(element)->Duplicate(&cut));
  cut.AddBdrElement(whole.GetFace(face - 1)->Duplicate(&cut));
  cut.FinalizeTopology(/*generate_bdr=*/false);
  cut.Finalize();
  std::vector<int> owners(cut.GetNE());
  owners[second] = Mpi::WorldSize() - 1;
  ParMesh mesh(MPI_COMM_WORLD, cut, owners.data());
  const H1_FECollection cubic(3, 2);
  ParFiniteElementSpace space(&mesh, &cubic);
  nek::MfemForm form(space, linked_module, "robin");
  int refusals = 0;
  try {
    form.setBoundary("wall", Array<int>({1}));
  } catch (const std::runtime_error &) {
    refusals = 1;
  }
  refusals = int(mesh.ReduceInt(refusals));
  report("every rank refuses an interior marker", refusals == Mpi::WorldSize(),
         std::to_string(refusals));
}

void checkMoves() {
  Mesh mesh = meshes::quads();
  const H1_FECollection cubic(3, 2);
  FiniteElementSpace space(&mesh, &cubic);
  nek::MfemForm form(space, linked_module, "walled");
  Array<int> wall({1, 0});
  form.setBoundary("wall", wall);
  const auto expectFollows = [&](const std::string &how) {
    expectSmall("moved by " + how, robinError<Serial>(form, space, wall));
  };
  expectFollows("nothing");
  mesh.Transform(meshes::shear);
  expectFollows("Transform");
  mesh.GetVertex(mesh.GetNV() - 1)[1] += 0.05;
  expectFollows("a write to one vertex");
  mesh.SetCurvature(2);
  mesh.Transform(meshes::bend);
  expectFollows("SetCurvature");
  *mesh.GetNodes() *= 2;
  expectFollows("a write to the nodes");
  mesh.SetCurvature(3);
  expectError("the mesh has order 3", [&] { expectFollows("a higher order"); });
}

} // namespace

int main() {
  Mpi::Init();
  Hypre::Init();
  const Case cases[] = {
      {"curved, all 3D shapes", meshes::mixed3D, 2, 2, "helmholtz"},
      {"curved, three 3D shapes", meshes::withoutPyramids, 4, 3, "helmholtz"},
      {"straight, all 3D shapes", meshes::mixed3D, 1, 1, "robin"},
      {"curved, both 2D shapes", meshes::mixed2D, 5, 3, "robin"},
      {"vectors by nodes", meshes::mixed2D, 2, 2, "elasticity"},
      {"vectors by vdim", meshes::mixed2D, 2, 2, "elasticity",
       Ordering::byVDIM},
      {"hanging nodes", meshes::hangingHexes, 3, 2, "helmholtz"},
      {"uniform nodes in 1D", meshes::segments, 3, 2, "helmholtz",
       Ordering::byNODES, BasisType::ClosedUniform},
      {"linked module", meshes::quads, 3, 2, "robin", Ordering::byNODES,
       BasisType::GaussLobatto, /*isLinked=*/true}};
  for (const Case &test : cases)
    run(test);
  checkHangingBoundary("hexahedra", meshes::hangingHexes());
  checkHangingBoundary("2D shapes", meshes::hanging2D());
  checkInteriorMarker();
  if (Mpi::WorldSize() == 1) {
    checkMoves();
    checkDiscontinuous(meshes::mixed2D());
    checkDiscontinuous(meshes::mixed3D());
    checkRefusals();
  }
}
