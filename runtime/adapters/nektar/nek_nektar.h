// A module's operators on the arrays of Nektar++ 5.9, and a solver. C++17.

#ifndef NEK_NEKTAR_H
#define NEK_NEKTAR_H

#include "nek_nektar_blocks.h"

#include <LibUtilities/LinearAlgebra/NekLinSysIter.h>
#include <MultiRegions/ContField.h>

namespace nek::nektar {

/// Applies a module's operators on one rank's elements. It never communicates.
///
/// An array is [function][component][value], and may be longer than needed.
/// Values are in the ExpList's order: its coefficients, or for a function in
/// `points` its physical values.
class Operators {
public:
  /// Copies the geometry. With a `numbering`, coefficients are its global ones.
  Operators(const nek_module &module, Nektar::MultiRegions::ExpList &list,
            Nektar::MultiRegions::AssemblyMapCG *numbering = nullptr)
      : module(module), context(detail::createContext(module)),
        space(detail::findCoefficientSpace(module)),
        numCoeffs(numbering ? numbering->GetNumGlobalCoeffs()
                            : list.GetNcoeffs()),
        pointSlots(list.GetTotPoints()) {
    if (module.value_bytes != sizeof(double))
      throw Error("Nektar++'s arrays hold doubles: compile the module with "
                  "`--precision f64`");
    namespace mr = Nektar::MultiRegions;
    const mr::ExpansionType type = list.GetExpType();
    if (type == mr::e2DH1D || type == mr::e3DH1D || type == mr::e3DH2D)
      throw Error("the ExpList has a homogeneous direction: use each of its "
                  "planes or lines");
    for (const detail::Block &block :
         detail::sortElements(module, space, list)) {
      check(nek_set_block(getContext(), block.descriptor.name,
                          block.elements.size(), block.coordinates.data(),
                          block.coordinates.size()));
      mapCoefficients(block, list, numbering);
      mapPoints(block, list);
    }
  }

  /// For libnek's other calls, such as nek_set_threads.
  nek_context *getContext() const { return context.get(); }

  /// Tensors are row-major.
  void setParam(const std::string &name, const std::vector<double> &values) {
    check(nek_set_param(getContext(), name.c_str(), values.data(),
                        values.size()));
  }

  /// Copies the values.
  void setField(const std::string &name, const ConstValues &values) {
    for (int64_t i = 0; i < module.n_functions; ++i) {
      const nek_function &function = module.functions[i];
      if (function.role != NEK_FIELD || name != function.name)
        continue;
      const Layout layout = getLayout(&i, 1, values, "field `" + name + "`");
      check(nek_set_field(getContext(), name.c_str(), toModule(layout, values),
                          layout.moduleSize));
      return;
    }
    throw Error("the module has no field `" + name + "`");
  }

  /// y = A(x). The two must not overlap.
  void apply(const std::string &name, const ConstValues &x, Values &y) {
    const nek_operator &op = getOperator(name);
    if (op.result == NEK_RESULT_NUMBER || op.result == NEK_RESULT_MATRIX)
      throw Error("`" + name + "` gives a number or element matrices, which " +
                  "are not arrays of an ExpList: use nek_apply");
    const Layout in = getLayout(op.inputs, op.n_inputs, x, "x");
    const Layout out = getLayout(op.outputs, op.n_outputs, y, "y");
    if (out.hasPoints)
      stagedOutput.resize(out.moduleSize);
    check(nek_apply(getContext(), name.c_str(), toModule(in, x),
                    out.hasPoints ? stagedOutput.data() : y.data()));
    if (out.hasPoints)
      forEachValue(
          out, [&](size_t host, size_t own) { y[host] = stagedOutput[own]; });
  }

  /// For an operator without an input, such as a diagonal.
  void apply(const std::string &name, Values &y) { apply(name, Values(), y); }

  const nek_operator &getOperator(const std::string &name) const {
    if (const nek_operator *op = detail::findOperator(module, name))
      return *op;
    throw Error("the module has no operator `" + name + "`");
  }

private:
  /// The components of some functions, one after another.
  struct Layout {
    std::vector<bool> isAtPoints;
    bool hasPoints = false;
    size_t moduleSize = 0;
  };

  /// Through a map, the kernels work on the caller's arrays in any order of
  /// elements.
  void mapCoefficients(const detail::Block &block,
                       Nektar::MultiRegions::ExpList &list,
                       Nektar::MultiRegions::AssemblyMapCG *numbering) {
    std::vector<int32_t> map;
    std::vector<int8_t> signs;
    for (int element : block.elements) {
      for (int i = 0; i < block.descriptor.elements[space].n_dofs; ++i) {
        const int local = list.GetCoeff_Offset(element) + i;
        map.push_back(numbering ? numbering->GetLocalToGlobalMap(local)
                                : local);
        signs.push_back(
            numbering ? int8_t(numbering->GetLocalToGlobalSign(local)) : 1);
      }
    }
    const char *name = block.descriptor.name;
    check(nek_set_map(getContext(), name, module.spaces[space], map.data(),
                      map.size(), numCoeffs));
    if (std::any_of(signs.begin(), signs.end(), [](int s) { return s != 1; }))
      check(nek_set_signs(getContext(), name, module.spaces[space],
                          signs.data(), signs.size()));
  }

  /// `points` takes no map, so its values are copied to the block's layout.
  void mapPoints(const detail::Block &block,
                 Nektar::MultiRegions::ExpList &list) {
    const size_t width = block.descriptor.interleave;
    const size_t count = block.descriptor.elements[NEK_SPACE_POINTS].n_dofs;
    const size_t numElements = block.elements.size();
    for (size_t e = 0; e < numElements; ++e) {
      const size_t first = list.GetPhys_Offset(block.elements[e]);
      for (size_t i = 0; i < count; ++i)
        pointSlots[first + i] =
            numPointSlots + (e / width * count + i) * width + e % width;
    }
    numPointSlots += (numElements + width - 1) / width * width * count;
  }

  /// Also checks that `array` has room for the functions.
  Layout getLayout(const int64_t *functions, int64_t count,
                   const ConstValues &array, const std::string &what) const {
    Layout layout;
    size_t size = 0;
    for (int64_t i = 0; i < count; ++i) {
      const nek_function &function = module.functions[functions[i]];
      const bool atPoints = function.space == NEK_SPACE_POINTS;
      if (!atPoints && function.space != space)
        throw Error("`" + std::string(function.name) + "` is in `" +
                    module.spaces[function.space] +
                    "`, but an ExpList has only `" + module.spaces[space] +
                    "` and `points`");
      layout.isAtPoints.insert(layout.isAtPoints.end(), function.n_components,
                               atPoints);
      layout.hasPoints |= atPoints;
      layout.moduleSize +=
          function.n_components * (atPoints ? numPointSlots : numCoeffs);
      size +=
          function.n_components * (atPoints ? pointSlots.size() : numCoeffs);
    }
    if (array.size() < size)
      throw Error(what + " has " + std::to_string(array.size()) +
                  " values, but needs " + std::to_string(size));
    return layout;
  }

  /// Calls `visit` with each value's index for Nektar++ and for the module.
  template <typename Visit>
  void forEachValue(const Layout &layout, Visit visit) const {
    size_t host = 0, own = 0;
    for (bool atPoints : layout.isAtPoints) {
      for (size_t i = 0; i < (atPoints ? pointSlots.size() : numCoeffs); ++i)
        visit(host++, own + (atPoints ? pointSlots[i] : i));
      own += atPoints ? numPointSlots : numCoeffs;
    }
  }

  const double *toModule(const Layout &layout, const ConstValues &values) {
    if (!layout.hasPoints)
      return values.data();
    stagedInput.resize(layout.moduleSize);
    forEachValue(layout, [&](size_t host, size_t own) {
      stagedInput[own] = values[host];
    });
    return stagedInput.data();
  }

  const nek_module &module;
  detail::Context context;
  int64_t space;
  size_t numCoeffs;
  /// Where the module keeps each physical value, among so many with padding.
  std::vector<size_t> pointSlots;
  size_t numPointSlots = 0;
  std::vector<double> stagedInput, stagedOutput;
};

/// Solves with a symmetric positive definite operator on a ContField, by
/// Nektar++'s conjugate gradients, assembly map and boundary conditions.
class Solver {
public:
  /// The module also declares `diagonal(<name>)`, which is the preconditioner.
  /// The field must outlive the solver.
  Solver(const nek_module &module, Nektar::MultiRegions::ContField &field,
         std::string name, const Nektar::LibUtilities::NekSysKey &settings = {})
      : field(field), numbering(*field.GetLocalToGlobalMap()),
        operators(module, field, &numbering), action(std::move(name)),
        diagonal(findDiagonal(module)), settings(settings) {
    for (const auto &condition : field.GetBndConditions())
      if (condition->GetBoundaryConditionType() ==
          Nektar::SpatialDomains::eRobin)
        throw Error("the field has a Robin condition, whose term the operator "
                    "lacks");
  }

  /// For params and fields. Their coefficients are the global ones.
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

    Values guess(numGlobal, 0.0), residual(numGlobal), product(numGlobal);
    Values local(numLocal, coeffs.data());
    field.ImposeDirichletConditions(local);
    numbering.LocalToGlobal(local, guess);
    std::copy_n(load.data(), numLocal, local.data());
    field.ImposeNeumannConditions(local);
    numbering.Assemble(local, residual);
    multiply(guess, product, false);
    Vmath::Vsub(numGlobal, residual, 1, product, 1, residual, 1);

    Values change(numGlobal, 0.0);
    const int iterations = iterate(residual, change);
    Vmath::Vadd(numGlobal, guess, 1, change, 1, guess, 1);
    numbering.GlobalToLocal(guess, coeffs);
    return iterations;
  }

private:
  std::string findDiagonal(const nek_module &module) const {
    const int64_t index = &operators.getOperator(action) - module.operators;
    for (int64_t i = 0; i < module.n_operators; ++i)
      if (module.operators[i].result == NEK_RESULT_DIAGONAL &&
          module.operators[i].action == index)
        return module.operators[i].name;
    throw Error("to solve with `" + action + "`, the module needs an " +
                "operator that is `diagonal(" + action + ")`");
  }

  int iterate(const Values &residual, Values &change) {
    namespace lu = Nektar::LibUtilities;
    const int numGlobal = numbering.GetNumGlobalCoeffs();
    const int numFixed = numbering.GetNumGlobalDirBndCoeffs();

    // Found for each solve, as params and fields may have changed.
    Values entries(numGlobal);
    operators.apply(diagonal, entries);
    numbering.UniversalAssemble(entries);
    inverseDiagonal.assign(entries.begin() + numFixed, entries.end());
    for (double &entry : inverseDiagonal)
      entry = 1 / entry;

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
    operators.apply(action, x, y);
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
  std::vector<double> inverseDiagonal;
};

} // namespace nek::nektar

#endif // NEK_NEKTAR_H
