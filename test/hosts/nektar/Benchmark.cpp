// Times one side's Helmholtz solve, with its set-up and then without.
// usage: benchmark MODULE|nektar SESSION --verbose [Nektar++'s options]
#include "Case.h"
#include "Kernels.h"

#include <MatrixFreeOps/Operator.hpp>

#include <ctime>
#include <optional>

namespace mf = Nektar::MatrixFree;

namespace {

int numSimdCalls = 0;

/// Stands in for the package's scalar MatrixFree Helmholtz operator, and runs
/// the same templates compiled for this processor's vectors.
template <lu::ShapeType Shape>
class SimdHelmholtz final : public mf::Helmholtz {
  using Bases = std::vector<lu::BasisSharedPtr>;
  using Factors =
      std::shared_ptr<std::vector<mf::vec_t, tinysimd::allocator<mf::vec_t>>>;
  static_assert(mf::vec_t::width == 1, "factors are read element by element");

public:
  using mf::Helmholtz::Helmholtz;

  void SetUpBdata(Bases &) override {}
  void SetUpDBdata(Bases &) override {}
  void SetUpInterp1D(Bases &, double) override {}
  void SetUpZW(Bases &) override {}
  void SetUpD(Bases &) override {}
  void SetDF(const Factors &factors) override { derivatives = factors; }
  void SetJac(const Factors &factors) override { jacobians = factors; }

  void operator()(const ConstValues &input, Values &output) override {
    if (!kernel)
      prepare();
    // These assignments share the arrays.
    static_cast<ConstValues &>(problem.input[0]) = input;
    problem.output[0] = output;
    kernel();
    ++numSimdCalls;
  }

private:
  void prepare() {
    if (m_lambda != peer::kLambda)
      throw std::logic_error("the kernels were built for another lambda");
    problem.op = peer::Operator::Helmholtz;
    problem.curved = true;
    problem.basis = m_basis;
    problem.numElements = m_nElmt;
    problem.numPoints = 1;
    for (const lu::BasisSharedPtr &basis : m_basis)
      problem.numPoints *= basis->GetNumPoints();
    // Idle lanes repeat the last element.
    auto at = [this](int element, int point) {
      return size_t(std::min(element, m_nElmt - 1)) * problem.numPoints + point;
    };
    problem.jacobian = [this, at](int element, int point) {
      return (*jacobians)[at(element, point)][0];
    };
    problem.derivFactor = [this, at](int element, int point, int entry) {
      return (*derivatives)[9 * at(element, point) + entry][0];
    };
    problem.input = peer::Components(1);
    problem.output = peer::Components(1);
    kernel = peer::makeMatrixFree<Shape>(problem);
  }

  Factors derivatives, jacobians;
  peer::Problem problem;
  std::function<void()> kernel;
};

/// A factory keeps the first entry of a name, and its table is protected.
struct FactoryAccess : mf::OperatorFactory {
  static void remove(const std::string &name) {
    (mf::GetOperatorFactory().*&FactoryAccess::getMapFactory)()->erase(name);
  }
};

template <lu::ShapeType Shape>
void useSimd() {
  const std::string name = "Helmholtz" + mf::GetOpstring(Shape, true);
  FactoryAccess::remove(name);
  mf::GetOperatorFactory().RegisterCreatorFunction(
      name, [](const std::vector<lu::BasisSharedPtr> &bases, int numElements) {
        return std::make_shared<SimdHelmholtz<Shape>>(bases, numElements);
      });
}

double getSeconds() { return double(std::clock()) / CLOCKS_PER_SEC; }

} // namespace

int main(int argc, char **argv) {
  useSimd<lu::Hex>();
  useSimd<lu::Prism>();
  useSimd<lu::Pyr>();
  useSimd<lu::Tet>();
  const nek_module *module =
      argv[1] == std::string("nektar") ? nullptr : &loadModule(argv[1]);

  double start = getSeconds();
  const Case test(argc - 1, argv + 1);
  test.report("field", getSeconds() - start);
  test.report("elements", test.field->GetExpSize());
  test.report("dofs", test.field->GetLocalToGlobalMap()->GetNumGlobalCoeffs());

  std::optional<nek::nektar::Solver> solver;
  for (const char *name : {"first", "second"}) {
    Values coeffs(test.field->GetNcoeffs(), 0.0);
    start = getSeconds();
    if (module && !solver)
      solver.emplace(test.makeSolver(*module));
    const int iterations = module ? test.solveWithNekc(*solver, coeffs)
                                  : test.solveWithNektar(coeffs);
    test.report(name, getSeconds() - start);
    test.report("iterations", iterations);
    test.report("norm", test.getNorm(coeffs));
  }
  test.report("simd_calls", numSimdCalls);
  test.session->Finalise();
}
