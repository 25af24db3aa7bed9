// Sum factorisation: evaluating an expansion one direction at a time.

#include "element/Factorization.h"

#include "element/Basis.h"
#include "element/Gmsh.h"
#include "element/Lagrange.h"
#include "element/Product.h"

#include <algorithm>
#include <set>

using namespace nekc;
using namespace nekc::precise;

//===----------------------------------------------------------------------===//
// Modes
//===----------------------------------------------------------------------===//

static Triple degreesOf(const ModeSet &modes) {
  Triple degrees = {};
  for (int d = 0; d < dimension(modes.shape); ++d)
    degrees[d] = modes.extents[d] - 1;
  return degrees;
}

std::vector<Triple> nekc::modeIndices(const ModeSet &modes) {
  Shape shape = modes.shape;
  Triple degrees = degreesOf(modes);
  if (isTensor(shape))
    return lattice(shape, degrees);
  auto last = [&](int direction, Triple mode) {
    if (shape == Shape::Pyr && direction == 2)
      return degrees[2] - std::max(mode[0], mode[1]);
    return degrees[direction] - sumOverCollapsed(shape, direction, mode);
  };
  std::vector<Triple> indices;
  for (int p = 0; p <= last(0, {}); ++p)
    for (int q = 0; q <= last(1, {p, 0, 0}); ++q)
      for (int r = 0; r <= last(2, {p, q, 0}); ++r)
        indices.push_back({p, q, r});
  return indices;
}

int nekc::modeCount(const ModeSet &modes) {
  return static_cast<int>(modeIndices(modes).size());
}

std::vector<Triple> nekc::columnModes(const ModeSet &modes, int direction) {
  std::set<Triple> columns;
  for (Triple mode : modeIndices(modes)) {
    for (int d = 0; d < 3; ++d)
      if (d != direction && !collapses(modes.shape, d, direction))
        mode[d] = 0;
    columns.insert(mode);
  }
  return {columns.begin(), columns.end()};
}

int nekc::tableColumns(const ModeSet &modes, int direction) {
  return static_cast<int>(columnModes(modes, direction).size());
}

ModeSet nekc::productModes(const Element &element) {
  static constexpr std::array kCubes = {Shape::Seg, Shape::Quad, Shape::Hex};
  int dim = dimension(element.shape);
  ModeSet modes;
  modes.shape =
      element.family == Family::Points ? kCubes[dim - 1] : element.shape;
  for (int d = 0; d < dim; ++d)
    modes.extents[d] = element.degrees[d] + 1;
  modes.joinsCollapsedModes =
      element.family == Family::Modified && !isTensor(element.shape);
  return modes;
}

Table nekc::factorTable(const Element &element, const Rule &rule, int direction,
                        bool differentiated) {
  const Vector &etas = lineRule(rule, direction).points;
  return rounded(sample(tableFactors(element, direction, etas), etas,
                        differentiated ? 1 : 0));
}

//===----------------------------------------------------------------------===//
// Stages
//
// A joined mode has the factor 1 = l + h, so it adds to the lines of both
// vertex modes. It is always the second mode, and the second column.
//===----------------------------------------------------------------------===//

static constexpr int kJoined = 1;

/// One group per run of columns that differ only in the direction's own index,
/// for an input that lists the columns in order.
template <typename Finish>
static std::vector<LineGroup> groupRuns(const ModeSet &modes, int direction,
                                        Finish finish) {
  std::vector<Triple> columns = columnModes(modes, direction);
  std::vector<LineGroup> groups;
  for (auto first = columns.begin(); first != columns.end();) {
    auto end = std::find_if(first + 1, columns.end(),
                            [&](Triple mode) { return mode[direction] == 0; });
    LineGroup &group = groups.emplace_back();
    group.in = group.columns =
        progression(static_cast<int>(first - columns.begin()),
                    static_cast<int>(end - first));
    finish(group, *first);
    first = end;
  }
  return groups;
}

static void addJoinedColumn(LineGroup &group) {
  group.columns.push_back(kJoined);
  group.in.push_back(kJoined);
}

/// From [plane][pq] to [plane][j][p]; a triangle has no planes.
static Lines triangleLines(const ModeSet &modes, Triple pointCounts) {
  bool isTet = modes.shape == Shape::Tet;
  int width = modes.extents[0];
  int pairs = tableColumns(modes, 1);
  Lines lines;
  lines.resultShape = {pointCounts[1], width};
  if (isTet)
    lines.resultShape.insert(lines.resultShape.begin(), pointCounts[2]);
  lines.groups = groupRuns(modes, 1, [&](LineGroup &group, Triple mode) {
    group.out = progression(mode[0], pointCounts[1], width);
    if (modes.joinsCollapsedModes && mode[0] == 1)
      addJoinedColumn(group);
    if (isTet) {
      group.count = pointCounts[2];
      group.inStep = pairs;
      group.outStep = pointCounts[1] * width;
    }
  });
  return lines;
}

/// From the modes to [k][pq] on a tetrahedron, and to [k][q][p] on a pyramid.
static Lines apexLines(const ModeSet &modes, int pointCount) {
  bool isTet = modes.shape == Shape::Tet;
  auto [width, depth, height] = modes.extents;
  int planeSize = isTet ? tableColumns(modes, 1) : width * depth;
  Lines lines;
  lines.resultShape = isTet ? std::vector{pointCount, planeSize}
                            : std::vector{pointCount, depth, width};
  int pair = 0;
  lines.groups = groupRuns(modes, 2, [&](LineGroup &group, Triple mode) {
    auto [p, q, r] = mode;
    group.out =
        progression(isTet ? pair++ : (q * width) + p, pointCount, planeSize);
    bool isOtherBaseVertex = (isTet ? p + q : std::max(p, q)) == 1;
    if (modes.joinsCollapsedModes && isOtherBaseVertex)
      addJoinedColumn(group);
  });
  return lines;
}

/// From a prism's modes to [k][q][p].
static Lines ridgeLines(const ModeSet &modes, int pointCount) {
  auto [width, depth, height] = modes.extents;
  std::vector<PrismLine> along = prismLines(degreesOf(modes));
  auto place = [&](LineGroup &group, Triple mode) {
    for (int &in : group.in)
      in = along[in].start;
    group.out = progression(mode[0], pointCount, depth * width);
    group.count = depth;
    group.inStep = along[group.columns[0]].step;
    group.outStep = width;
  };
  Lines lines = {{pointCount, depth, width}, 0, groupRuns(modes, 2, place)};
  if (modes.joinsCollapsedModes) {
    LineGroup &ridge = lines.groups.emplace_back();
    addJoinedColumn(ridge);
    place(ridge, {1, 0, 0});
  }
  return lines;
}

std::vector<Stage> nekc::stages(const ModeSet &modes, Triple pointCounts) {
  Shape shape = modes.shape;
  int dim = dimension(shape);
  std::vector<int> extents = arrayShape(shape, modes.extents);
  auto linesOf = [&](int direction) {
    if (collapses(shape, 0, direction)) {
      if (direction == 1)
        return triangleLines(modes, pointCounts);
      return shape == Shape::Prism ? ridgeLines(modes, pointCounts[2])
                                   : apexLines(modes, pointCounts[2]);
    }
    Lines lines = {extents, dim - 1 - direction, {}};
    lines.resultShape[lines.axis] = pointCounts[direction];
    return lines;
  };
  std::vector<Stage> result;
  for (int step = 0; step < dim; ++step) {
    int direction = isTensor(shape) ? step : dim - 1 - step;
    result.push_back({direction, linesOf(direction)});
    extents = result.back().lines.resultShape;
  }
  return result;
}

//===----------------------------------------------------------------------===//
// Lagrange elements
//===----------------------------------------------------------------------===//

/// For each node of the lattice, its DoF.
static std::vector<int> latticeDofs(const Element &element) {
  std::vector<int> dofs = progression(0, dofCount(element));
  if (element.nodes == NodeSet::Gmsh) {
    int dof = 0;
    for (int position : gmshOrder(element.shape, element.degrees[0]))
      dofs[position] = dof++;
  }
  return dofs;
}

/// The triangle's table, at each node of the segment.
static Sweep toPrismModes(const Element &prism) {
  Sweep sweep = {rounded(inverseVandermonde(triangleOf(inLatticeOrder(prism)))),
                 {{dofCount(prism)}, 0, {}}};
  std::vector<int> dofs = latticeDofs(prism);
  for (int j = 0; j <= prism.degrees[1]; ++j) {
    LineGroup &group = sweep.lines.groups.emplace_back();
    group.columns = progression(0, sweep.table.columns);
    for (PrismLine line : prismLines(prism.degrees)) {
      group.in.push_back(dofs[line[j]]);
      group.out.push_back(line[j]);
    }
  }
  return sweep;
}

Chain nekc::toProductModes(const Element &element) {
  if (element.family != Family::Lagrange || !hasFlatDofs(element))
    return {};
  std::vector<int> flat = dofShape(element);
  std::vector<int> shape =
      isTensor(element.shape)
          ? arrayShape(element.shape, productModes(element).extents)
          : flat;
  if (!needsVandermonde(element))
    return {gatherSweep(latticeDofs(element), shape)};
  if (element.shape == Shape::Prism && element.nodes != NodeSet::Listed)
    return {toPrismModes(element)};
  return {denseSweep(rounded(inverseVandermonde(element)), flat, shape)};
}
