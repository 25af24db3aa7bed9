// Sorts the elements of a Nektar++ ExpList into the blocks of a module. C++17.

#ifndef NEK_NEKTAR_BLOCKS_H
#define NEK_NEKTAR_BLOCKS_H

#include "nek.h"

#include <MultiRegions/ExpList.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

namespace nek::nektar {

using Values = Nektar::Array<Nektar::OneD, double>;
using ConstValues = Nektar::Array<Nektar::OneD, const double>;

/// What the adapter throws, for its own checks and for libnek's.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Throws if a call of libnek has failed.
inline void check(int status) {
  if (status != NEK_SUCCESS)
    throw Error(nek_last_error());
}

namespace detail {

using Element = Nektar::LocalRegions::Expansion;
using Context = std::unique_ptr<nek_context, void (*)(nek_context *)>;

/// The operator through which a module shows its basis.
constexpr const char *kBwdTrans = "bwd_trans";

/// The relative difference up to which two bases or geometries are the same.
constexpr double kTolerance = 1e-11;

inline Context createContext(const nek_module &module) {
  nek_context *context = nullptr;
  check(nek_create(&module, "cpu", &context));
  return {context, nek_destroy};
}

inline const nek_operator *findOperator(const nek_module &module,
                                        const std::string &name) {
  for (int64_t i = 0; i < module.n_operators; ++i)
    if (name == module.operators[i].name)
      return &module.operators[i];
  return nullptr;
}

/// The space that stands for the ExpList's coefficients.
inline int64_t findCoefficientSpace(const nek_module &module) {
  const nek_operator *op = findOperator(module, kBwdTrans);
  if (op && op->n_inputs == 1 && op->n_outputs == 1) {
    const nek_function &in = module.functions[op->inputs[0]];
    const nek_function &out = module.functions[op->outputs[0]];
    if (in.n_components == 1 && out.n_components == 1 &&
        in.space != NEK_SPACE_POINTS && out.space == NEK_SPACE_POINTS)
      return in.space;
  }
  throw Error("to have its basis checked against Nektar++'s, the module needs "
              "`operator bwd_trans = interpolate(u, points)` for a scalar u");
}

inline std::string getShapeName(const Element &element) {
  using namespace Nektar::LibUtilities;
  static const std::map<ShapeType, std::string> names = {
      {Seg, "seg"}, {Quad, "quad"},   {Tri, "tri"}, {Hex, "hex"},
      {Tet, "tet"}, {Prism, "prism"}, {Pyr, "pyr"}};
  const auto name = names.find(element.DetShapeType());
  return name == names.end() ? ShapeTypeMap[element.DetShapeType()]
                             : name->second;
}

inline double maxNorm(const std::vector<double> &values) {
  double norm = 0;
  for (double value : values)
    norm = std::max(norm, std::abs(value));
  return norm;
}

/// Finds the geometry's nodes that put a block's points where Nektar++ has
/// them. This is a least-squares fit, so it serves any set of nodes, and its
/// residual tells whether the block can hold the element at all.
class GeometryFit {
public:
  GeometryFit(const nek_module &module, const nek_block &block)
      : dim(module.dim), numNodes(block.n_nodes),
        numPoints(block.elements[NEK_SPACE_POINTS].n_dofs) {
    const Context context = createContext(module);
    const nek_kernel &kernel = block.elements[NEK_SPACE_POINTS].nodes;
    void *scratch = nullptr;
    check(nek_malloc(context.get(), kernel.scratch_bytes, &scratch));

    // An affine map has only the functions 1 and xi_k.
    const double *vertices = block.affine_vertices;
    for (int64_t k = 0; k < (vertices ? dim + 1 : numNodes); ++k) {
      Function function = {std::vector<double>(numNodes),
                           std::vector<double>(numPoints * dim)};
      std::vector<double> coordinates(numNodes * dim);
      for (int64_t node = 0; node < numNodes; ++node)
        coordinates[node * dim] = function.atNodes[node] =
            !vertices ? double(node == k)
            : k < dim ? vertices[node * dim + k]
                      : 1.0;
      std::array<nek_array, 2> arguments = {};
      arguments[0].data = coordinates.data();
      arguments[1].data = function.atPoints.data();
      arguments[1].stride = numPoints;
      kernel.function(arguments.data(), scratch, 0, 1);
      function.atPoints.resize(numPoints);
      addToBasis(std::move(function));
    }
  }

  /// Sets `nodes`, [node][dim]. Returns null, or why there are no such nodes.
  const char *fit(Element &element, std::vector<double> &nodes) const {
    if (!isDetermined || !pointsDetermineMap(element))
      return "has too few points to determine the geometry";
    std::array<Values, 3> x;
    for (Values &component : x)
      component = Values(numPoints);
    element.GetCoords(x[0], x[1], x[2]);

    double size = 0, distance = 0, error = 0;
    nodes.resize(numNodes * dim);
    for (int64_t k = 0; k < dim; ++k) {
      // Offsets from one point keep the digits of a mesh far from the origin.
      const double origin = x[k][0];
      Function rest = {std::vector<double>(numNodes),
                       std::vector<double>(numPoints)};
      for (int64_t point = 0; point < numPoints; ++point)
        rest.atPoints[point] = x[k][point] - origin;
      size = std::max(size, maxNorm(rest.atPoints));
      distance = std::max(distance, std::abs(origin));
      subtractProjection(rest);
      error = std::max(error, maxNorm(rest.atPoints));
      for (int64_t node = 0; node < numNodes; ++node)
        nodes[node * dim + k] = origin - rest.atNodes[node];
    }
    constexpr double kRounding = 64 * std::numeric_limits<double>::epsilon();
    if (error > kTolerance * size + kRounding * distance)
      return "cannot put its points where the element has them: it needs "
             "a geometry of higher degree, or another rule";
    return nullptr;
  }

private:
  struct Function {
    std::vector<double> atNodes, atPoints;
  };

  static double dot(const Function &a, const Function &b) {
    return std::inner_product(a.atPoints.begin(), a.atPoints.end(),
                              b.atPoints.begin(), 0.0);
  }

  /// Whether Nektar++'s map could not differ from ours between the points.
  bool pointsDetermineMap(const Element &element) const {
    const auto map = element.GetGeom()->GetXmap();
    for (int k = 0; k < dim; ++k)
      if (map->GetBasisNumModes(k) > element.GetNumPoints(k))
        return false;
    return true;
  }

  /// Modified Gram-Schmidt at the points, which the nodal values follow.
  void subtractProjection(Function &function) const {
    for (const Function &other : basis) {
      const double share = dot(other, function) / dot(other, other);
      for (int64_t point = 0; point < numPoints; ++point)
        function.atPoints[point] -= share * other.atPoints[point];
      for (int64_t node = 0; node < numNodes; ++node)
        function.atNodes[node] -= share * other.atNodes[node];
    }
  }

  void addToBasis(Function function) {
    constexpr double kLeastVisible = 1e-6;
    subtractProjection(function);
    if (maxNorm(function.atPoints) > kLeastVisible * maxNorm(function.atNodes))
      basis.push_back(std::move(function));
    else
      isDetermined = false;
  }

  int64_t dim, numNodes, numPoints;
  std::vector<Function> basis;
  bool isDetermined = true;
};

/// A block of the module, and the elements that it has taken.
class Block {
public:
  Block(const nek_module &module, const nek_block &descriptor, int64_t space)
      : descriptor(descriptor), module(module), space(space),
        geometry(module, descriptor) {}

  /// Returns an empty string, or why the block cannot take the element.
  std::string take(Element &element, int index) {
    const int64_t numCoeffs = descriptor.elements[space].n_dofs;
    const int64_t numPoints = descriptor.elements[NEK_SPACE_POINTS].n_dofs;
    if (numCoeffs != element.GetNcoeffs() ||
        numPoints != element.GetTotPoints())
      return "has another degree or rule, with " + std::to_string(numCoeffs) +
             " coefficients and " + std::to_string(numPoints) + " points";
    std::vector<double> nodes;
    if (const char *obstacle = geometry.fit(element, nodes))
      return obstacle;

    Kind kind = {typeid(element), {}};
    for (const auto &basis : element.GetBase())
      kind.second.push_back(basis.get());
    const auto [known, isNew] = hasBasis.try_emplace(std::move(kind));
    if (isNew)
      known->second = compareBases(element, nodes);
    if (!known->second)
      return "has another basis";

    elements.push_back(index);
    coordinates.insert(coordinates.end(), nodes.begin(), nodes.end());
    return {};
  }

  const nek_block &descriptor;
  /// Indices into the ExpList.
  std::vector<int> elements;
  std::vector<double> coordinates;

private:
  /// Nektar++ shares one Basis among all the elements that have its key.
  using Kind = std::pair<std::type_index, std::vector<const void *>>;

  /// Whether both sides take irregular coefficients to the same values.
  bool compareBases(Element &element, const std::vector<double> &nodes) const {
    const Context context = createContext(module);
    for (int64_t i = 0; i < module.n_blocks; ++i)
      check(nek_set_block(context.get(), module.blocks[i].name, 0, nullptr, 0));
    check(nek_set_block(context.get(), descriptor.name, 1, nodes.data(),
                        nodes.size()));

    Values coeffs(element.GetNcoeffs()), expected(element.GetTotPoints());
    const int64_t width = descriptor.interleave;
    std::vector<double> x(coeffs.size() * width), y(expected.size() * width);
    for (size_t i = 0; i < coeffs.size(); ++i)
      x[i * width] = coeffs[i] = std::cos(double(i * i));
    element.BwdTrans(coeffs, expected);
    check(nek_apply(context.get(), kBwdTrans, x.data(), y.data()));
    const double bound = kTolerance * maxNorm(y);
    for (size_t i = 0; i < expected.size(); ++i)
      if (!(std::abs(y[i * width] - expected[i]) <= bound))
        return false;
    return true;
  }

  const nek_module &module;
  int64_t space;
  GeometryFit geometry;
  std::map<Kind, bool> hasBasis;
};

/// Gives the element to the first block that has its shape, basis, rule and
/// geometry.
inline void place(Element &element, int index, std::vector<Block> &blocks) {
  const std::string shape = getShapeName(element);
  std::string reasons;
  for (Block &block : blocks) {
    if (shape != block.descriptor.shape)
      continue;
    const std::string reason = block.take(element, index);
    if (reason.empty())
      return;
    reasons += "; `" + std::string(block.descriptor.name) + "` " + reason;
  }
  throw Error("no block can take the " + shape + " with ID " +
              std::to_string(element.GetGeom()->GetGlobalID()) +
              ", which has " + std::to_string(element.GetNcoeffs()) +
              " coefficients and " + std::to_string(element.GetTotPoints()) +
              " points" + (reasons.empty() ? "; none has its shape" : reasons));
}

inline std::vector<Block>
sortElements(const nek_module &module, int64_t space,
             const Nektar::LocalRegions::ExpansionVector &list) {
  std::vector<Block> blocks;
  for (int64_t i = 0; i < module.n_blocks; ++i) {
    if (!module.blocks[i].elements[NEK_SPACE_POINTS].nodes.function)
      throw Error("block `" + std::string(module.blocks[i].name) +
                  "` needs Nektar++'s points: use `quadrature = nektar(" +
                  module.spaces[space] + ")`");
    blocks.emplace_back(module, module.blocks[i], space);
  }
  for (int index = 0; index < int(list.size()); ++index) {
    Element &element = *list[index];
    if (element.GetCoordim() != module.dim ||
        element.GetShapeDimension() != module.dim)
      throw Error("the module has dimension " + std::to_string(module.dim) +
                  ", but the ExpList has elements of dimension " +
                  std::to_string(element.GetShapeDimension()) +
                  " in a space of dimension " +
                  std::to_string(element.GetCoordim()));
    place(element, index, blocks);
  }
  return blocks;
}

} // namespace detail
} // namespace nek::nektar

#endif // NEK_NEKTAR_BLOCKS_H
