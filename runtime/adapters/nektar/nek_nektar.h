// A module's operators on the arrays of Nektar++ 5.9, and a solver. C++17.

#ifndef NEK_NEKTAR_H
#define NEK_NEKTAR_H

#include "nek_nektar_operators.h"

#include <LibUtilities/LinearAlgebra/NekLinSysIter.h>
#include <MultiRegions/ContField.h>

#include <exception>
#include <optional>

namespace nek::nektar {

/// Solves with a symmetric positive definite operator on a ContField, by
/// Nektar++'s conjugate gradients, assembly map and boundary conditions.
class Solver {
public:
  /// The module also declares `diagonal(<name>)`, which is the preconditioner.
  /// The field must outlive the solver. Without `settings`, the tolerance and
  /// the most iterations are the session's.
  Solver(const nek_module &module, Nektar::MultiRegions::ContField &field,
         std::string name,
         const std::optional<Nektar::LibUtilities::NekSysKey> &settings = {})
      : field(field), numbering(*field.GetLocalToGlobalMap()),
        operators(module, field, &numbering), action(std::move(name)),
        diagonal(findDiagonal(module)),
        settings(settings ? *settings : readSettings()) {
    const nek_operator &op = operators.getOperator(action);
    for (const Operators::Layout &layout :
         {operators.getLayout(op.inputs, op.n_inputs),
          operators.getLayout(op.outputs, op.n_outputs)})
      if (layout.hasPoints || layout.isAtPoints.size() != 1)
        throw Error("to solve on a ContField, `" + action +
                    "` needs one scalar trial and test function");
    for (const auto &condition : field.GetBndConditions())
      if (condition->GetBoundaryConditionType() ==
          Nektar::SpatialDomains::eRobin)
        throw Error("the field has a Robin condition, whose term the operator "
                    "lacks");
  }

  /// For params and fields.
  Operators &getOperators() { return operators; }

  /// All ranks call this. `load` is each element's (v, f), as IProductWRTBase
  /// gives it. `coeffs` holds the first guess, and then the solution. Returns
  /// the number of iterations.
  int solve(const ConstValues &load, Values &coeffs) {
    const size_t numLocal = numbering.GetNumLocalCoeffs();
    const int numGlobal = numbering.GetNumGlobalCoeffs();
    if (std::min(load.size(), coeffs.size()) < numLocal)
      throw Error("the load and the solution each need the field's " +
                  std::to_string(numLocal) + " coefficients");

    // u = lift + change, where the change is 0 on the Dirichlet boundary.
    Values lift = makeLift(coeffs);
    Values residual(numGlobal), product(numGlobal), entries(numGlobal);
    failTogether([&] {
      applyToLift(lift, product);
      // Found for each solve, as params, fields and the mesh may have changed.
      operators.apply(diagonal, entries);
    });
    numbering.UniversalAssemble(product);
    numbering.UniversalAssemble(entries);
    Values local(numLocal, load.data());
    field.ImposeNeumannConditions(local);
    numbering.Assemble(local, residual);
    Vmath::Vsub(numGlobal, residual, 1, product, 1, residual, 1);

    Values change(numGlobal, 0.0);
    const int iterations = iterate(entries, residual, change);
    numbering.GlobalToLocal(change, local);
    Vmath::Vadd(int(numLocal), lift, 1, local, 1, coeffs, 1);
    return iterations;
  }

private:
  /// As Nektar++'s own solvers read them: the variable's, or else the
  /// session's.
  Nektar::LibUtilities::NekSysKey readSettings() const {
    const auto &session = field.GetSession();
    const std::string variable = numbering.GetVariable();
    const auto read = [&](const std::string &name, auto &value) {
      if (session->DefinesGlobalSysSolnInfo(variable, name))
        value = std::stod(session->GetGlobalSysSolnInfo(variable, name));
      else if (session->DefinesParameter(name))
        session->LoadParameter(name, value);
    };
    Nektar::LibUtilities::NekSysKey key;
    read("IterativeSolverTolerance", key.m_NekLinSysTolerance);
    read("NekLinSysMaxIterations", key.m_NekLinSysMaxIterations);
    return key;
  }

  /// Runs a step that sends no message. If it throws, every rank does.
  template <typename Step>
  void failTogether(Step step) const {
    std::exception_ptr error;
    try {
      step();
    } catch (const Error &) {
      error = std::current_exception();
    }
    int failures = error ? 1 : 0;
    field.GetComm()->GetRowComm()->AllReduce(failures,
                                             Nektar::LibUtilities::ReduceSum);
    if (error)
      std::rethrow_exception(error);
    if (failures > 0)
      throw Error("another rank has failed, and gives the reason");
  }

  /// The local coefficients of the guess, made continuous, with the Dirichlet
  /// data in the place of its boundary values.
  Values makeLift(const Values &guess) const {
    Values global(numbering.GetNumGlobalCoeffs(), 0.0);
    Values lift(numbering.GetNumLocalCoeffs());
    numbering.LocalToGlobal(guess, global);
    Vmath::Zero(numbering.GetNumGlobalDirBndCoeffs(), global, 1);
    numbering.GlobalToLocal(global, lift);
    field.ImposeDirichletConditions(lift);
    return lift;
  }

  /// This rank's part of A lift. Nektar++ projects Dirichlet data face by face,
  /// so two faces may disagree on their edge, and no global vector is the lift.
  void applyToLift(const Values &lift, Values &product) {
    detail::Elements &elements = *operators.elements;
    Values global(elements.map.size, 0.0);
    if (elements.map.fromLocal(lift.data(), global.data(), detail::kTolerance))
      return operators.apply(action, global, product);
    Values local(lift.size());
    elements.applyLocally(action.c_str(), lift.data(), local.data());
    elements.map.assemble(local.data(), product.data());
  }

  std::string findDiagonal(const nek_module &module) const {
    const int64_t index = &operators.getOperator(action) - module.operators;
    for (int64_t i = 0; i < module.n_operators; ++i)
      if (module.operators[i].result == NEK_RESULT_DIAGONAL &&
          module.operators[i].action == index)
        return module.operators[i].name;
    throw Error("to solve with `" + action + "`, the module needs an " +
                "operator that is `diagonal(" + action + ")`");
  }

  int iterate(const Values &entries, const Values &residual, Values &change) {
    namespace lu = Nektar::LibUtilities;
    const int numGlobal = numbering.GetNumGlobalCoeffs();
    const int numFixed = numbering.GetNumGlobalDirBndCoeffs();

    inverseDiagonal.assign(entries.begin() + numFixed, entries.end());
    for (double &entry : inverseDiagonal)
      entry = 1 / entry;

    context = operators.getContext();
    lu::NekSysOperators callbacks;
    callbacks.DefineNekSysLhsEval(&Solver::multiply, this);
    callbacks.DefineNekSysPrecon(&Solver::precondition, this);
    const auto method = lu::GetNekLinSysIterFactory().CreateInstance(
        "ConjugateGradient", field.GetSession(), field.GetComm()->GetRowComm(),
        numGlobal - numFixed, settings);
    method->SetSysOperators(callbacks);
    method->SetUniversalUniqueMap(numbering.GetGlobalToUniversalMapUnique());
    if (numbering.IsAbsoluteTolerance())
      method->SetRhsMagnitude(1);
    const int iterations =
        method->SolveSystem(numGlobal, residual, change, numFixed);
    if (iterations > settings.m_NekLinSysMaxIterations)
      throw Error("conjugate gradients did not converge in " +
                  std::to_string(settings.m_NekLinSysMaxIterations) +
                  " iterations");
    return iterations;
  }

  /// Dirichlet coefficients come first, and Nektar++ keeps them zero in its
  /// search directions, so the operator needs no constraints.
  void multiply(const ConstValues &x, Values &y, const bool &) {
    check(nek_apply(context, action.c_str(), x.data(), y.data()));
    numbering.UniversalAssemble(y);
  }

  void precondition(const ConstValues &x, Values &y, const bool &) const {
    Vmath::Vmul(int(inverseDiagonal.size()), inverseDiagonal.data(), 1,
                x.data(), 1, y.data(), 1);
  }

  Nektar::MultiRegions::ContField &field;
  Nektar::MultiRegions::AssemblyMapCG &numbering;
  Operators operators;
  std::string action, diagonal;
  Nektar::LibUtilities::NekSysKey settings;
  /// For the iterations, during which the mesh stays where it is.
  nek_context *context = nullptr;
  std::vector<double> inverseDiagonal;
};

} // namespace nek::nektar

#endif // NEK_NEKTAR_H
