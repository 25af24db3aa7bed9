// A module's operators on the arrays of Nektar++ 5.9. C++17.

#ifndef NEK_NEKTAR_OPERATORS_H
#define NEK_NEKTAR_OPERATORS_H

#include "nek_nektar_elements.h"

namespace nek::nektar {

/// Which coefficients an array holds: the list's, or its assembly map's.
enum class Coeffs { ByLength, Local, Global };

/// Applies a module's operators on one rank's elements. It never communicates.
///
/// It follows the elements as Nektar++ resets them after a move.
///
/// An array is [function][component][value]; x and y may be longer than needed.
/// Values are in the ExpList's order: its coefficients, or for a function in
/// `points` its physical values.
class Operators {
public:
  /// With a `numbering`, coefficients are its global ones.
  Operators(const nek_module &module, Nektar::MultiRegions::ExpList &list,
            Nektar::MultiRegions::AssemblyMapCG *numbering = nullptr)
      : module(module), isGlobal(numbering != nullptr) {
    if (module.value_bytes != sizeof(double))
      throw Error("Nektar++'s arrays hold doubles: compile the module with "
                  "`--precision f64`");
    namespace mr = Nektar::MultiRegions;
    const mr::ExpansionType type = list.GetExpType();
    if (type == mr::e2DH1D || type == mr::e3DH1D || type == mr::e3DH2D)
      throw Error("the ExpList has a homogeneous direction: use each of its "
                  "planes or lines");
    elements = std::make_unique<detail::Elements>(
        module, list,
        numbering ? detail::CoeffMap(*numbering)
                  : detail::CoeffMap(list.GetNcoeffs()));
  }

  /// For libnek's other calls, such as nek_set_threads.
  nek_context *getContext() const { return elements->getContext(); }

  /// Tensors are row-major.
  void setParam(const std::string &name, const std::vector<double> &values) {
    check(nek_set_param(getContext(), name.c_str(), values.data(),
                        values.size()));
  }

  /// Copies the values. Their number tells local coefficients from global ones,
  /// so the array can be longer only if `coeffs` says which they are.
  void setField(const std::string &name, const ConstValues &values,
                Coeffs coeffs = Coeffs::ByLength) {
    const int64_t index = findField(name);
    const std::string what = "field `" + name + "`";
    const Layout layout = getLayout(&index, 1);
    const bool isMapped = isGlobal && !layout.hasPoints;
    if (coeffs == Coeffs::ByLength)
      coeffs = tellByLength(layout, values, what);
    else if (coeffs == Coeffs::Global && !isGlobal && !layout.hasPoints)
      throw Error(what +
                  " can have global coefficients only with an assembly map");
    const bool isLocal = !isMapped || coeffs == Coeffs::Local;
    checkRoom(values, isLocal ? layout.localSize : layout.hostSize, what);

    std::vector<double> local;
    if (isLocal)
      local.assign(values.data(), values.data() + layout.localSize);
    else
      for (size_t c = 0; c < layout.isAtPoints.size(); ++c)
        elements->map.toLocal(values.data() + c * elements->map.size, local);
    elements->setField(index, std::move(local));
  }

  /// y = A(x). The two must not overlap.
  void apply(const std::string &name, const ConstValues &x, Values &y) {
    const nek_operator &op = getOperator(name);
    if (op.result == NEK_RESULT_NUMBER || op.result == NEK_RESULT_MATRIX)
      throw Error("`" + name + "` gives a number or element matrices, which " +
                  "are not arrays of an ExpList: use nek_apply");
    // A move can change the layouts, so this comes first.
    nek_context *context = getContext();
    const Layout in = getLayout(op.inputs, op.n_inputs);
    const Layout out = getLayout(op.outputs, op.n_outputs);
    checkRoom(x, in.hostSize, "x");
    checkRoom(y, out.hostSize, "y");
    if (x.size() == in.localSize && x.size() != in.hostSize)
      throw Error("x has the length of the local coefficients, but these "
                  "operators take the " +
                  std::to_string(in.hostSize) + " global ones");
    if (out.hasPoints)
      stagedOutput.resize(out.moduleSize);
    check(nek_apply(context, name.c_str(), toModule(in, x),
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
  friend class Solver;

  /// The components of some functions, one after another.
  struct Layout {
    std::vector<bool> isAtPoints;
    bool hasPoints = false;
    /// The values in the module, in Nektar++, and there with local
    /// coefficients.
    size_t moduleSize = 0, hostSize = 0, localSize = 0;
  };

  int64_t findField(const std::string &name) const {
    for (int64_t i = 0; i < module.n_functions; ++i)
      if (module.functions[i].role == NEK_FIELD &&
          name == module.functions[i].name)
        return i;
    throw Error("the module has no field `" + name + "`");
  }

  static void checkRoom(const ConstValues &array, size_t size,
                        const std::string &what) {
    if (array.size() < size)
      throw Error(what + " has " + std::to_string(array.size()) +
                  " values, but needs " + std::to_string(size));
  }

  Coeffs tellByLength(const Layout &layout, const ConstValues &values,
                      const std::string &what) const {
    const bool isMapped = isGlobal && !layout.hasPoints;
    if (isMapped && layout.localSize == layout.hostSize)
      throw Error(what + " has as many local coefficients as global ones: pass "
                         "Coeffs::Local or Coeffs::Global");
    if (values.size() == layout.localSize)
      return Coeffs::Local;
    if (values.size() == layout.hostSize)
      return Coeffs::Global;
    throw Error(what + " has " + std::to_string(values.size()) +
                " values, but needs " + std::to_string(layout.localSize) +
                (isMapped ? " local or " + std::to_string(layout.hostSize) +
                                " global ones"
                          : ""));
  }

  Layout getLayout(const int64_t *functions, int64_t count) const {
    const int64_t space = elements->space;
    const size_t numPoints = elements->pointSlots.size();
    const detail::CoeffMap &map = elements->map;
    Layout layout;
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
      const size_t each = function.n_components;
      layout.moduleSize +=
          each * (atPoints ? elements->numPointSlots : map.size);
      layout.hostSize += each * (atPoints ? numPoints : map.size);
      layout.localSize += each * (atPoints ? numPoints : map.places.size());
    }
    return layout;
  }

  /// Calls `visit` with each value's index for Nektar++ and for the module.
  template <typename Visit>
  void forEachValue(const Layout &layout, Visit visit) const {
    const std::vector<size_t> &pointSlots = elements->pointSlots;
    const size_t numCoeffs = elements->map.size;
    size_t host = 0, own = 0;
    for (bool atPoints : layout.isAtPoints) {
      for (size_t i = 0; i < (atPoints ? pointSlots.size() : numCoeffs); ++i)
        visit(host++, own + (atPoints ? pointSlots[i] : i));
      own += atPoints ? elements->numPointSlots : numCoeffs;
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
  bool isGlobal;
  std::unique_ptr<detail::Elements> elements;
  std::vector<double> stagedInput, stagedOutput;
};

} // namespace nek::nektar

#endif // NEK_NEKTAR_OPERATORS_H
