// Matches MFEM's reference cells and elements to those of a nekc module.

#ifndef NEK_MFEM_CELLS_H
#define NEK_MFEM_CELLS_H

#include "nek.h"

#include <mfem.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

namespace nek::mfem_detail {

using Point = std::array<double, 3>;
using Shape = mfem::Geometry::Type;

/// Far above rounding, and far below the gap between two families' nodes.
constexpr double kTolerance = 1e-12;

[[noreturn]] inline void fail(const std::string &reason) {
  throw std::runtime_error("nekc: " + reason);
}

inline std::string quote(const std::string &name) { return "'" + name + "'"; }

inline std::string nameOf(Shape shape) {
  constexpr std::array kNames = {"point", "seg", "tri",   "quad",
                                 "tet",   "hex", "prism", "pyr"};
  return kNames.at(shape);
}

/// nekc's cells span [-1, 1], and its prism has the triangle in x and z.
inline Point toNekc(Shape shape, const mfem::IntegrationPoint &point) {
  Point xi = {};
  const int dim = mfem::Geometry::Dimension[shape];
  point.Get(xi.data(), dim);
  if (shape == Shape::PRISM)
    std::swap(xi[1], xi[2]);
  for (int d = 0; d < dim; ++d)
    xi[d] = 2 * xi[d] - 1;
  return xi;
}

/// The nodes of `lagrange(degree, nodes = equispaced)`, on MFEM's cell.
inline std::vector<mfem::IntegrationPoint> lattice(Shape shape, int degree) {
  const int dim = mfem::Geometry::Dimension[shape];
  const double step = 1.0 / std::max(degree, 1);
  std::vector<mfem::IntegrationPoint> points;
  for (int k = 0; k <= (dim > 2 ? degree : 0); ++k)
    for (int j = 0; j <= (dim > 1 ? degree : 0); ++j)
      for (int i = 0; i <= degree; ++i) {
        mfem::IntegrationPoint point;
        point.Set(i * step, j * step, k * step, /*w=*/0);
        if (shape == Shape::PRISM)
          std::swap(point.y, point.z);
        if (mfem::Geometry::CheckPoint(shape, point, kTolerance))
          points.push_back(point);
      }
  return points;
}

/// Fails unless the element spans the functions of `lagrange` at its order.
inline void checkSpan(const mfem::FiniteElement &element,
                      const std::string &owner) {
  const Shape shape = element.GetGeomType();
  const int size = lattice(shape, element.GetOrder()).size();
  if (element.GetDof() == size)
    return;
  fail(owner + " has " + std::to_string(element.GetDof()) + " DoFs on a " +
       nameOf(shape) + ", where lagrange(" +
       std::to_string(element.GetOrder()) + ") has " + std::to_string(size) +
       (shape == Shape::PYRAMID ? "; give its collection pyrtype = 0" : ""));
}

/// Whether each function is 1 at its node and 0 at the others. MFEM also counts
/// BasisType::IntegratedGLL among its nodal elements, whose DoFs are integrals.
inline bool interpolates(const mfem::FiniteElement &element) {
  constexpr double kRounding = 1e-6;
  mfem::Vector values(element.GetDof());
  for (int node = 0; node < values.Size(); ++node) {
    element.CalcShape(element.GetNodes()[node], values);
    values[node] -= 1;
    if (values.Normlinf() > kRounding)
      return false;
  }
  return true;
}

/// The space's element on a shape, which must be nodal and of one order.
inline const mfem::FiniteElement &
elementOf(const mfem::FiniteElementSpace &space, Shape shape) {
  if (space.GetNURBSext() || space.IsVariableOrder())
    fail("NURBS and spaces of variable order are not supported");
  const auto *element = dynamic_cast<const mfem::NodalFiniteElement *>(
      space.FEColl()->FiniteElementForGeometry(shape));
  if (!element || element->GetMapType() != mfem::FiniteElement::VALUE ||
      !interpolates(*element))
    fail("the DoFs of " + quote(space.FEColl()->Name()) +
         " are not values at nodes; use an H1 or L2 collection with a nodal "
         "basis");
  // In MFEM 4.8 Bergot's pyramid lists its faces' nodes in another order than
  // its neighbours do, and Fuentes's has more functions than nekc's.
  if (shape == Shape::PYRAMID && element->GetOrder() > 2 &&
      space.FEColl()->GetContType() ==
          mfem::FiniteElementCollection::CONTINUOUS)
    fail("H1 on pyramids is supported up to order 2");
  checkSpan(*element, quote(space.FEColl()->Name()));
  return *element;
}

/// A block's reference cell.
class Cell {
public:
  Cell(const nek_block &block, Shape shape)
      : block(block), shape(shape), dim(mfem::Geometry::Dimension[shape]) {
    while (static_cast<int64_t>(nodes.size()) < block.n_nodes)
      nodes = lattice(shape, ++degree);
    for (const mfem::IntegrationPoint &node : nodes) {
      const Point xi = toNekc(shape, node);
      coordinates.insert(coordinates.end(), xi.begin(), xi.begin() + dim);
    }
    // A module does not list its geometry's nodes. If they are these, then the
    // cell maps to itself.
    const auto isOne = [](double x) { return std::abs(x - 1) < 1e-9; };
    if (static_cast<int64_t>(nodes.size()) == block.n_nodes) {
      const std::vector<double> det = run(block.jacobian, block.n_samples, 1);
      if (std::all_of(det.begin(), det.end(), isOne))
        return;
    }
    fail("the geometry of block " + quote(block.name) +
         " must be `affine` or `lagrange(degree, nodes = equispaced)`");
  }

  /// The matrix that takes the DoFs of a mesh's element to the block's nodes.
  mfem::DenseMatrix interpolation(const mfem::FiniteElement &geometry) const {
    checkSpan(geometry, "the mesh's nodal space");
    if (geometry.GetOrder() > degree)
      fail("the mesh has order " + std::to_string(geometry.GetOrder()) +
           ", but the geometry of block " + quote(block.name) + " has degree " +
           std::to_string(degree));
    mfem::DenseMatrix matrix(geometry.GetDof(), block.n_nodes);
    for (int node = 0; node < block.n_nodes; ++node) {
      mfem::Vector column;
      matrix.GetColumnReference(node, column);
      geometry.CalcShape(nodes[node], column);
    }
    return matrix;
  }

  /// MFEM's number for each of the block's vertices.
  std::vector<int> vertexOrder() const {
    std::vector<int> order(block.cell.n_vertices);
    for (size_t i = 0; i < order.size(); ++i)
      order[i] = find(*mfem::Geometries.GetVertices(shape),
                      toNekc(shape, nodes[block.cell.vertex_nodes[i]]));
    return order;
  }

  /// MFEM's number for each DoF of a space; empty unless the nodes agree.
  std::vector<int> dofOrder(int64_t space,
                            const mfem::FiniteElement &element) const {
    const nek_element &own = block.elements[space];
    if (own.n_dofs != element.GetDof())
      return {};
    // A constant is the same wherever its node lies.
    if (own.n_dofs == 1 && (own.nodes.function || space == NEK_SPACE_ELEMENT))
      return {0};
    if (!own.nodes.function)
      return {};
    const std::vector<double> positions = run(own.nodes, own.n_dofs, dim);
    std::vector<int> order;
    for (int64_t dof = 0; dof < own.n_dofs; ++dof) {
      Point xi = {};
      for (int d = 0; d < dim; ++d)
        xi[d] = positions[d * own.n_dofs + dof];
      order.push_back(find(element.GetNodes(), xi));
      if (order.back() < 0)
        return {};
    }
    return order;
  }

private:
  /// Which of MFEM's points is at xi, or -1.
  int find(const mfem::IntegrationRule &points, const Point &xi) const {
    for (int i = 0; i < points.Size(); ++i) {
      const Point at = toNekc(shape, points[i]);
      if (std::hypot(at[0] - xi[0], at[1] - xi[1], at[2] - xi[2]) < kTolerance)
        return i;
    }
    return -1;
  }

  /// What a kernel of the geometry gives on this cell, [component][entry].
  std::vector<double> run(const nek_kernel &kernel, int64_t entries,
                          int components) const {
    struct alignas(NEK_ALIGNMENT) Line {
      char bytes[NEK_ALIGNMENT];
    };
    std::vector<Line> scratch(kernel.scratch_bytes / NEK_ALIGNMENT + 1);
    std::vector<double> values(entries * components);
    std::array<nek_array, 2> arguments = {};
    arguments[0].data = const_cast<double *>(coordinates.data());
    arguments[1].data = values.data();
    arguments[1].stride = entries;
    kernel.function(arguments.data(), scratch.data(), 0, 1);
    return values;
  }

  const nek_block &block;
  Shape shape;
  int dim;
  /// The geometry's degree and nodes, and those in nekc's coordinates.
  int degree = 0;
  std::vector<mfem::IntegrationPoint> nodes;
  std::vector<double> coordinates;
};

} // namespace nek::mfem_detail

#endif // NEK_MFEM_CELLS_H
