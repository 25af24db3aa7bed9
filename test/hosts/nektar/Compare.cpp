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

/// A continuous function, as local coefficients.
static Values makeCoefficient(const Case &test, Values &global) {
  mr::AssemblyMapCG &numbering = *test.field->GetLocalToGlobalMap();
  Values local(test.field->GetNcoeffs());
  global = randomValues(numbering.GetNumGlobalCoeffs());
  numbering.GlobalToLocal(global, local);
  return local;
}

/// Solves with a field, given in each of the ways that there are.
static void compareVarying(const Case &test, const nek_module &module) {
  Values global;
  const Values local = makeCoefficient(test, global);
  nek::nektar::Solver solver(module, *test.field, "varying");
  Operators &operators = solver.getOperators();
  operators.setParam("lambda", {test.lambda});
  const auto solve = [&] {
    Values coeffs(local.size(), 0.0);
    test.solveWithNekc(solver, coeffs);
    return coeffs;
  };
  operators.setField("c", global);
  const Values expected = solve();
  operators.setField("c", local);
  compare(test, "local_field", solve(), expected);
  Values longer(local.size(), 0.0);
  std::copy(global.begin(), global.end(), longer.begin());
  operators.setField("c", longer, nek::nektar::Coeffs::Global);
  compare(test, "longer_field", solve(), expected);

  // A guess whose boundary values are far from the data.
  Values coeffs(local.size());
  Vmath::Smul(int(local.size()), 10.0, local, 1, coeffs, 1);
  test.solveWithNekc(solver, coeffs);
  compare(test, "guess", coeffs, expected);

  // With c = 1 it is Nektar++'s own problem.
  Values one(local.size()), theirs(local.size(), 0.0);
  test.field->FwdTransLocalElmt(Values(test.field->GetTotPoints(), 1.0), one);
  operators.setField("c", one);
  operators.setParam("lambda", {test.lambda - 1});
  test.solveWithNektar(theirs);
  compare(test, "projected_field", solve(), theirs);
}

/// Maps every vertex and curve, and has Nektar++ rebuild its metrics.
static void move(const Case &test, const std::function<double(double)> &newX) {
  const auto update = [&](Nektar::SpatialDomains::PointGeom &point) {
    point.UpdatePosition(newX(point.x()), point.y(), point.z());
  };
  for (const auto &[id, vertex] :
       test.graph->GetGeomMap<Nektar::SpatialDomains::PointGeom>())
    update(*vertex);
  for (const auto &[id, curve] : test.graph->GetCurvedEdges())
    for (const auto &point : curve->m_points)
      update(*point);
  test.field->Reset();
  test.field->CreateCollections(Nektar::Collections::eMatrixFree);
}

/// The second move takes parallelograms out of their affine block.
static void compareMoved(const Case &test, const nek_module &module) {
  Operators operators(module, *test.field);
  operators.setParam("lambda", {test.lambda});
  const Values x = randomValues(test.field->GetNcoeffs());
  const Values weights = randomValues(2 * size_t(test.field->GetTotPoints()));
  const Values f = randomValues(test.field->GetTotPoints());
  Values y(x.size()), expected(x.size());
  operators.setField("k", weights);
  operators.apply("helmholtz", x, y);

  move(test, [](double x) { return 2 * x; });
  operators.apply("helmholtz", x, y);
  compare(test, "stretched_action", y, getAction(test, *test.field, x));
  move(test, [](double x) { return x + 0.02 * x * x; });
  operators.apply("load", f, y);
  Operators fresh(module, *test.field);
  fresh.setField("k", weights);
  fresh.apply("load", f, expected);
  compare(test, "bent_load", y, expected);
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
  attempt("long_field",
          [&] { operators.setField("c", Values(x.size() + 1, 0.0)); });
  Operators global(module, *test.field,
                   test.field->GetLocalToGlobalMap().get());
  attempt("broken_field", [&] { global.setField("c", x); });
  attempt("local_x", [&] { global.apply("helmholtz", x, y); });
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
    if (test.session->DefinesParameter("Changes")) {
      compareVarying(test, module);
      compareMoved(test, module);
    }
  } catch (const nek::nektar::Error &error) {
    test.report("error", error.what());
  }
  test.session->Finalise();
}
