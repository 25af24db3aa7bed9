// A session's field, a module, and each side's Helmholtz solve.
#ifndef NEKC_TEST_HOSTS_NEKTAR_CASE_H
#define NEKC_TEST_HOSTS_NEKTAR_CASE_H

#include <SpatialDomains/MeshGraphIO.h>
#include <dlfcn.h>
#include <nek_nektar.h>

#include <iostream>
#include <sstream>

namespace lu = Nektar::LibUtilities;
namespace mr = Nektar::MultiRegions;
namespace sr = Nektar::StdRegions;
using nek::nektar::ConstValues;
using nek::nektar::Values;

/// Loads a library that nekc has compiled with `--prefix form`.
inline const nek_module &loadModule(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  void *module = library ? dlsym(library, "form_module") : nullptr;
  if (!module)
    throw std::runtime_error(dlerror());
  return *static_cast<const nek_module *>(module);
}

struct Case {
  /// Takes Nektar++'s command line, which needs `--verbose`.
  Case(int argc, char **argv)
      : session(lu::SessionReader::CreateInstance(argc, argv)),
        graph(Nektar::SpatialDomains::MeshGraphIO::Read(session)),
        field(
            std::make_shared<mr::ContField>(session, graph, "u", true, false,
                                            Nektar::Collections::eMatrixFree)),
        lambda(session->GetParameter("Lambda")),
        forcing(field->GetTotPoints()) {
    Values x(forcing.size(), 0.0), y(x.size(), 0.0), z(x.size(), 0.0);
    field->GetCoords(x, y, z);
    session->GetFunction("Forcing", 0)->Evaluate(x, y, z, forcing);
  }

  sr::ConstFactorMap getFactors() const {
    return {{sr::eFactorLambda, lambda}};
  }

  /// Returns the number of iterations on rank 0, which Nektar++ only prints.
  int solveWithNektar(Values &coeffs) const {
    std::ostringstream log;
    std::streambuf *console = std::cout.rdbuf(log.rdbuf());
    field->HelmSolve(forcing, coeffs, getFactors());
    std::cout.rdbuf(console);
    const std::string text = log.str(), label = "iterations made = ";
    const size_t at = text.rfind(label);
    return at == text.npos ? -1 : std::stoi(text.substr(at + label.size()));
  }

  nek::nektar::Solver makeSolver(const nek_module &module) const {
    nek::nektar::Solver solver(module, *field, "helmholtz");
    solver.getOperators().setParam("lambda", {lambda});
    return solver;
  }

  int solveWithNekc(nek::nektar::Solver &solver, Values &coeffs) const {
    Values load(field->GetNcoeffs());
    field->IProductWRTBase(forcing, load);
    Vmath::Neg(field->GetNcoeffs(), load, 1);
    return solver.solve(load, coeffs);
  }

  double getNorm(const Values &coeffs) const {
    Values values(field->GetTotPoints());
    field->BwdTrans(coeffs, values);
    return field->L2(values);
  }

  /// Prints a result on rank 0, apart from what Nektar++ says.
  template <typename T>
  void report(const std::string &name, const T &value) const {
    std::ostringstream line;
    line.precision(17);
    line << "\nresult " << name << ' ' << value << '\n';
    if (session->GetComm()->GetRank() == 0)
      std::cout << line.str() << std::flush;
  }

  lu::SessionReaderSharedPtr session;
  Nektar::SpatialDomains::MeshGraphSharedPtr graph;
  mr::ContFieldSharedPtr field;
  double lambda;
  Values forcing;
};

#endif // NEKC_TEST_HOSTS_NEKTAR_CASE_H
