// Prints how far the adapter's results are from Nektar++'s own.
// usage: compare MODULE SESSION --verbose [Nektar++'s options]
#include "Case.h"

#include <LocalRegions/MatrixKey.h>

#include <random>

using nek::nektar::Operators;

static Values randomValues(size_t count) {
  static std::mt19937 generator(1);
  Values values(count);
  for (double &value : values)
    value = std::uniform_real_distribution(-1.0, 1.0)(generator);
  return values;
}

/// Reports the relative difference in the maximum norm, over all ranks.
static void compare(const Case &test, const std::string &name,
                    const Values &actual, const Values &expected) {
  double difference = 0, size = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    const double error = std::abs(actual[i] - expected[i]);
    difference = std::max(difference, std::isnan(error) ? HUGE_VAL : error);
    size = std::max(size, std::abs(expected[i]));
  }
  test.session->GetComm()->AllReduce(difference, lu::ReduceMax);
  test.session->GetComm()->AllReduce(size, lu::ReduceMax);
  test.report(name, difference / size);
}

static Values getDiagonal(const Case &test, mr::ExpList &list) {
  Values diagonal(list.GetNcoeffs());
  for (int e = 0; e < list.GetExpSize(); ++e) {
    Nektar::LocalRegions::Expansion &element = *list.GetExp(e);
    const auto matrix = element.GetLocMatrix(Nektar::LocalRegions::MatrixKey(
        sr::eHelmholtz, element.DetShapeType(), element, test.getFactors()));
    for (int i = 0; i < element.GetNcoeffs(); ++i)
      diagonal[list.GetCoeff_Offset(e) + i] = (*matrix)(i, i);
  }
  return diagonal;
}

static Values getAction(const Case &test, mr::ExpList &list, const Values &x) {
  Values y(list.GetNcoeffs());
  list.GeneralMatrixOp(mr::GlobalMatrixKey(sr::eHelmholtz,
                                           mr::NullAssemblyMapSharedPtr,
                                           test.getFactors()),
                       x, y);
  return y;
}

static void compareLocal(const Case &test, const nek_module &module,
                         mr::ExpList &list, const std::string &prefix) {
  const Values x = randomValues(list.GetNcoeffs());
  Values y(x.size());
  Operators operators(module, list);
  operators.setParam("lambda", {test.lambda});
  operators.apply("helmholtz", x, y);
  compare(test, prefix + "action", y, getAction(test, list, x));
  operators.apply("jacobi", y);
  compare(test, prefix + "diagonal", y, getDiagonal(test, list));

  Values values(list.GetTotPoints()), expectedValues(values.size());
  operators.apply("bwd_trans", x, values);
  list.BwdTrans(x, expectedValues);
  compare(test, prefix + "values", values, expectedValues);

  const int numPoints = list.GetTotPoints();
  const Values weights = randomValues(2 * values.size());
  const Values f = randomValues(numPoints);
  operators.setField("k", weights);
  operators.apply("load", f, y);
  for (int i = 0; i < numPoints; ++i)
    values[i] = (weights[i] + 2 * weights[numPoints + i]) * f[i];
  Values expected(x.size());
  list.IProductWRTBase(values, expected);
  compare(test, prefix + "load", y, expected);
}

static void compareAssembled(const Case &test, const nek_module &module) {
  mr::AssemblyMapCG &numbering = *test.field->GetLocalToGlobalMap();
  Operators operators(module, *test.field, &numbering);
  operators.setParam("lambda", {test.lambda});
  const Values x = randomValues(numbering.GetNumGlobalCoeffs());
  Values local(test.field->GetNcoeffs()), y(x.size()), expected(x.size());

  operators.apply("helmholtz", x, y);
  numbering.UniversalAssemble(y);
  numbering.GlobalToLocal(x, local);
  numbering.Assemble(getAction(test, *test.field, local), expected);
  compare(test, "assembled_action", y, expected);

  operators.apply("jacobi", y);
  numbering.UniversalAssemble(y);
  local = getDiagonal(test, *test.field);
  std::map<int, int> signs;
  for (int i = 0; i < test.field->GetNcoeffs(); ++i) {
    local[i] *= numbering.GetLocalToGlobalSign(i);
    ++signs[int(numbering.GetLocalToGlobalSign(i))];
  }
  numbering.Assemble(local, expected);
  compare(test, "assembled_diagonal", y, expected);
  test.report("negative_signs", signs[-1]);
  test.report("zero_signs", signs[0]);
}

static void compareSolves(const Case &test, const nek_module &module) {
  nek::nektar::Solver solver = test.makeSolver(module);
  Values coeffs(test.field->GetNcoeffs(), 0.0), expected(coeffs.size(), 0.0);
  test.report("iterations", test.solveWithNekc(solver, coeffs));
  test.report("nektar_iterations", test.solveWithNektar(expected));
  compare(test, "solution", coeffs, expected);
  test.report("norm", test.getNorm(coeffs));
}

static void reportMisuse(const Case &test, const nek_module &module) {
  auto attempt = [&](const char *name, const std::function<void()> &call) {
    try {
      call();
    } catch (const std::runtime_error &error) {
      test.report(name, error.what());
    }
  };
  Operators operators(module, *test.field);
  Values x = randomValues(test.field->GetNcoeffs()), y(x.size(), 0.0), few(3);
  attempt("short_x", [&] { operators.apply("helmholtz", few, y); });
  attempt("short_y", [&] { operators.apply("bwd_trans", x, few); });
  attempt("overlap", [&] { operators.apply("helmholtz", x, x); });
  attempt("no_operator", [&] { operators.apply("heat", x, y); });
  attempt("no_field", [&] { operators.setField("u", x); });
  attempt("no_diagonal",
          [&] { nek::nektar::Solver(module, *test.field, "load"); });
  attempt("no_convergence", [&] {
    lu::NekSysKey settings;
    settings.m_NekLinSysMaxIterations = 2;
    nek::nektar::Solver(module, *test.field, "helmholtz", settings).solve(x, y);
  });
  test.report("norm_after_failures", test.getNorm(y));
}

int main(int argc, char **argv) {
  const nek_module &module = loadModule(argv[1]);
  const Case test(argc - 1, argv + 1);
  try {
    compareLocal(test, module, *test.field, "");
    std::vector<unsigned> order(test.field->GetExpSize());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937(1));
    compareLocal(
        test, module,
        *std::make_shared<mr::ExpList>(*test.field, order, true,
                                       Nektar::Collections::eMatrixFree),
        "shuffled_");
    compareAssembled(test, module);
    compareSolves(test, module);
    if (test.session->GetComm()->GetSize() == 1)
      reportMisuse(test, module);
  } catch (const nek::nektar::Error &error) {
    test.report("error", error.what());
  }
  test.session->Finalise();
}
