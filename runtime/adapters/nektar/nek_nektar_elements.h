// A context that holds the elements of a Nektar++ ExpList. C++17.

#ifndef NEK_NEKTAR_ELEMENTS_H
#define NEK_NEKTAR_ELEMENTS_H

#include "nek_nektar_blocks.h"

#include <MultiRegions/AssemblyMap/AssemblyMapCG.h>

namespace nek::nektar::detail {

/// Where each local coefficient is in an array, and its sign there.
class CoeffMap {
public:
  /// The list's own order.
  explicit CoeffMap(size_t numLocal)
      : size(numLocal), places(numLocal), signs(numLocal, 1) {
    std::iota(places.begin(), places.end(), 0);
  }

  explicit CoeffMap(const Nektar::MultiRegions::AssemblyMapCG &numbering)
      : size(numbering.GetNumGlobalCoeffs()) {
    for (int i = 0; i < numbering.GetNumLocalCoeffs(); ++i) {
      places.push_back(numbering.GetLocalToGlobalMap(i));
      signs.push_back(int8_t(numbering.GetLocalToGlobalSign(i)));
    }
  }

  /// Appends the local coefficients of `values`.
  void toLocal(const double *values, std::vector<double> &local) const {
    for (size_t i = 0; i < places.size(); ++i)
      local.push_back(signs[i] ? signs[i] * values[places[i]] : 0);
  }

  /// Returns whether `values` holds the local coefficients, to a relative
  /// tolerance. It cannot if neighbours disagree.
  bool fromLocal(const double *local, double *values, double tolerance) const {
    double largest = 0, error = 0;
    for (size_t i = 0; i < places.size(); ++i)
      if (signs[i])
        values[places[i]] = signs[i] * local[i];
    for (size_t i = 0; i < places.size(); ++i) {
      largest = std::max(largest, std::abs(local[i]));
      error =
          std::max(error, std::abs(local[i] - signs[i] * values[places[i]]));
    }
    return error <= tolerance * largest;
  }

  /// Sums the local coefficients into `values`.
  void assemble(const double *local, double *values) const {
    std::fill_n(values, size, 0);
    for (size_t i = 0; i < places.size(); ++i)
      values[places[i]] += signs[i] * local[i];
  }

  size_t size;
  std::vector<int32_t> places;
  std::vector<int8_t> signs;
};

/// Keeps a context's blocks, maps and fields those of an ExpList, as its
/// elements move. A move can take an element to another block, which unsets the
/// maps and fields, so it has them all to set again.
class Elements {
public:
  Elements(const nek_module &module, Nektar::MultiRegions::ExpList &list,
           CoeffMap map)
      : space(findCoefficientSpace(module)), map(std::move(map)),
        pointSlots(list.GetTotPoints()), module(module),
        context(createContext(module)), expansions(*list.GetExp()) {
    for (int element = 0; element < list.GetExpSize(); ++element)
      offsets.push_back(
          {list.GetCoeff_Offset(element), list.GetPhys_Offset(element)});
    readGeometry();
  }

  /// With the elements where they are now.
  nek_context *getContext() {
    const auto isCurrent = [](const Metric &m) { return *m.current == m.read; };
    if (!std::all_of(metrics.begin(), metrics.end(), isCurrent))
      readGeometry();
    return context.get();
  }

  /// `values` are local coefficients or physical values, by component.
  void setField(int64_t function, std::vector<double> values) {
    sendField(function, values, map);
    fields[function] = std::move(values);
  }

  /// Applies an operator to local coefficients, on which neighbours may
  /// disagree. It numbers the context twice, so it is slow.
  void applyLocally(const char *name, const double *x, double *y) {
    nek_context *current = getContext();
    setNumbering(CoeffMap(map.places.size()));
    const int status = nek_apply(current, name, x, y);
    setNumbering(map);
    check(status);
  }

  const int64_t space;
  const CoeffMap map;
  /// Where the module keeps each physical value, among so many with padding.
  std::vector<size_t> pointSlots;
  size_t numPointSlots = 0;

private:
  struct Offsets {
    int coeffs, points;
  };

  /// Expansion::Reset replaces an element's metric. The one that was read is
  /// kept alive, so that no new one has its address.
  struct Metric {
    const Nektar::SpatialDomains::GeomFactorsSharedPtr *current;
    Nektar::SpatialDomains::GeomFactorsSharedPtr read;
  };

  void readGeometry() {
    std::vector<Block> blocks = sortElements(module, space, expansions);
    members.clear();
    numPointSlots = 0;
    for (Block &block : blocks) {
      check(nek_set_block(context.get(), block.descriptor.name,
                          block.elements.size(), block.coordinates.data(),
                          block.coordinates.size()));
      mapPoints(block);
      members.push_back(std::move(block.elements));
    }
    setNumbering(map);
    metrics.clear();
    for (const auto &expansion : expansions)
      metrics.push_back(
          {&expansion->GetMetricInfo(), expansion->GetMetricInfo()});
  }

  /// `points` takes no map, so its values are copied to the block's layout.
  void mapPoints(const Block &block) {
    const size_t width = block.descriptor.interleave;
    const size_t count = block.descriptor.elements[NEK_SPACE_POINTS].n_dofs;
    const size_t numElements = block.elements.size();
    for (size_t e = 0; e < numElements; ++e) {
      const size_t first = offsets[block.elements[e]].points;
      for (size_t i = 0; i < count; ++i)
        pointSlots[first + i] =
            numPointSlots + (e / width * count + i) * width + e % width;
    }
    numPointSlots += (numElements + width - 1) / width * width * count;
  }

  void setNumbering(const CoeffMap &numbering) {
    for (int64_t block = 0; block < module.n_blocks; ++block)
      mapCoefficients(module.blocks[block], members[block], numbering);
    for (const auto &[function, values] : fields)
      sendField(function, values, numbering);
  }

  /// Through a map, the kernels work on the caller's arrays in any order of
  /// elements.
  void mapCoefficients(const nek_block &block, const std::vector<int> &elements,
                       const CoeffMap &numbering) {
    std::vector<int32_t> places;
    std::vector<int8_t> signs;
    for (int element : elements)
      for (int i = 0; i < block.elements[space].n_dofs; ++i) {
        places.push_back(numbering.places[offsets[element].coeffs + i]);
        signs.push_back(numbering.signs[offsets[element].coeffs + i]);
      }
    check(nek_set_map(context.get(), block.name, module.spaces[space],
                      places.data(), places.size(), numbering.size));
    if (std::any_of(signs.begin(), signs.end(), [](int s) { return s != 1; }))
      check(nek_set_signs(context.get(), block.name, module.spaces[space],
                          signs.data(), signs.size()));
  }

  void sendField(int64_t function, const std::vector<double> &values,
                 const CoeffMap &numbering) {
    // What rounding leaves of a continuous function, projected element by
    // element.
    constexpr double kProjectionError = 1e-8;
    const nek_function &field = module.functions[function];
    const bool atPoints = field.space == NEK_SPACE_POINTS;
    const size_t from = values.size() / field.n_components;
    const size_t to = atPoints ? numPointSlots : numbering.size;
    std::vector<double> sent(to * field.n_components);
    for (int64_t c = 0; c < field.n_components; ++c) {
      if (atPoints)
        for (size_t i = 0; i < from; ++i)
          sent[c * to + pointSlots[i]] = values[c * from + i];
      else if (!numbering.fromLocal(values.data() + c * from,
                                    sent.data() + c * to, kProjectionError))
        throw Error("the local coefficients of field `" +
                    std::string(field.name) +
                    "` are not continuous, so no global ones can hold them: "
                    "declare it in `points`, or if they are global ones in a "
                    "longer array, pass Coeffs::Global");
    }
    check(nek_set_field(context.get(), field.name, sent.data(), sent.size()));
  }

  const nek_module &module;
  Context context;
  Nektar::LocalRegions::ExpansionVector expansions;
  std::vector<Offsets> offsets;
  std::vector<Metric> metrics;
  /// Each block's elements.
  std::vector<std::vector<int>> members;
  std::map<int64_t, std::vector<double>> fields;
};

} // namespace nek::nektar::detail

#endif // NEK_NEKTAR_ELEMENTS_H
