// What the tests of compiler/element share.

#include "Support.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <random>
#include <set>
#include <utility>

using namespace nekc;
using namespace nekc::test;

Triple test::within(Shape shape, Triple triple) {
  std::fill(triple.begin() + dimension(shape), triple.end(), 0);
  return triple;
}

Element test::elementOf(Shape shape, Family family, int degree, NodeSet nodes) {
  return {shape, family, within(shape, {degree, degree, degree}), nodes};
}

Element test::listedElement(Shape shape, Triple degrees) {
  Element element = {shape, Family::Lagrange, within(shape, degrees)};
  std::vector<Point> list = nodes(element);
  std::vector<Point> inside = interiorPoints(shape, dofCount(element));
  for (size_t i = 1; i < list.size(); i += 2)
    for (int d = 0; d < 3; ++d)
      list[i][d] += 0.05 * (inside[i][d] - list[i][d]);
  std::ranges::reverse(list.begin() + 1, list.end());
  element.nodes = NodeSet::Listed;
  element.listedNodes = std::move(list);
  return element;
}

std::vector<int> test::directionsOn(Shape shape) {
  std::vector<int> directions = progression(kValue, dimension(shape) + 1);
  for (int j = 0; j < dimension(shape); ++j)
    for (int i = 0; i <= j; ++i)
      directions.push_back(secondDerivative(i, j));
  return directions;
}

std::vector<Element> test::sampleElements(Shape shape) {
  static constexpr std::array<Triple, 8> kDegrees = {{{0, 0, 0},
                                                      {1, 1, 1},
                                                      {2, 2, 2},
                                                      {5, 5, 5},
                                                      {0, 1, 2},
                                                      {1, 3, 4},
                                                      {3, 2, 4},
                                                      {2, 5, 3}}};
  std::set<Element> elements;
  for (Family family : kFamilies)
    for (NodeSet set :
         {NodeSet::Default, NodeSet::Equispaced, NodeSet::Gauss, NodeSet::Gmsh})
      for (Triple degrees : kDegrees)
        elements.insert({shape, family, within(shape, degrees), set});
  elements.insert(listedElement(shape, isTensor(shape) ? Triple{3, 1, 2}
                                                       : Triple{3, 3, 3}));
  std::erase_if(elements, [](const Element &element) {
    return whyInvalid(element).has_value();
  });
  return {elements.begin(), elements.end()};
}

int test::highDegree() {
  const char *setting = std::getenv("NEKC_LONG_TESTS");
  return setting && std::string_view(setting) == "1" ? kMaxDegree : 15;
}

std::string test::describe(const Element &element) {
  return std::string(name(element.shape)) + ", family " +
         std::to_string(static_cast<int>(element.family)) + ", nodes " +
         std::to_string(static_cast<int>(element.nodes)) + ", degrees " +
         testing::PrintToString(element.degrees);
}

std::string test::describe(const Rule &rule) {
  return std::string(name(rule.shape)) + ", family " +
         std::to_string(static_cast<int>(rule.family)) + ", nodes " +
         std::to_string(static_cast<int>(rule.nodes)) + ", counts " +
         testing::PrintToString(rule.counts);
}

Values test::randomValues(int count, unsigned seed) {
  std::mt19937 generator(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  Values values(count);
  std::ranges::generate(values, [&] { return uniform(generator); });
  return values;
}

std::vector<Point> test::interiorPoints(Shape shape, int count) {
  std::vector<Point> corners = vertices(shape);
  std::vector<Point> result(count);
  for (int i = 0; i < count; ++i) {
    Values shares = randomValues(static_cast<int>(corners.size()), i);
    for (double &share : shares)
      share += 1.2;
    double sum = std::reduce(shares.begin(), shares.end());
    for (size_t corner = 0; corner < corners.size(); ++corner)
      for (int d = 0; d < 3; ++d)
        result[i][d] += corners[corner][d] * shares[corner] / sum;
  }
  return result;
}

Values test::times(const Table &table, const Values &input) {
  return run(tensorProduct({table}), {{static_cast<int>(input.size())}, input})
      .values;
}

double test::dot(const Values &a, const Values &b) {
  EXPECT_EQ(a.size(), b.size());
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Array test::dofArray(const Element &element, Values dofs) {
  return {dofShape(element), std::move(dofs)};
}

static int product(std::span<const int> extents) {
  return std::reduce(extents.begin(), extents.end(), 1, std::multiplies());
}

static void addAlongAxis(const Sweep &sweep, const Array &input,
                         Values &result) {
  const auto &[table, lines] = sweep;
  std::vector<int> shape = lines.resultShape;
  ASSERT_EQ(std::exchange(shape.at(lines.axis), table.columns), table.rows);
  ASSERT_EQ(shape, input.shape);
  int faster = product(std::span(shape).subspan(lines.axis + 1));
  for (int i = 0; i < std::ssize(result); ++i) {
    int row = i / faster % table.rows;
    int start = (i / faster / table.rows * table.columns * faster) + i % faster;
    for (int c = 0; c < table.columns; ++c)
      result[i] += table(row, c) * input.values.at(start + (c * faster));
  }
}

static void addGroup(const Table &table, const LineGroup &group,
                     const Values &input, Values &result) {
  ASSERT_EQ(group.in.size(), group.columns.size());
  ASSERT_EQ(std::ssize(group.out), table.rows);
  ASSERT_LT(std::ranges::max(group.columns), table.columns);
  std::set<int> written;
  for (int line = 0; line < group.count; ++line) {
    for (int row = 0; row < table.rows; ++row) {
      int out = group.out[row] + (line * group.outStep);
      ASSERT_TRUE(written.insert(out).second) << "lines of a group overlap";
      for (size_t c = 0; c < group.in.size(); ++c)
        result.at(out) += table(row, group.columns[c]) *
                          input.at(group.in[c] + (line * group.inStep));
    }
  }
}

Array test::run(const Chain &chain, Array input) {
  for (const Sweep &sweep : chain) {
    Values result(product(sweep.lines.resultShape));
    if (sweep.lines.groups.empty())
      addAlongAxis(sweep, input, result);
    for (const LineGroup &group : sweep.lines.groups)
      addGroup(sweep.table, group, input.values, result);
    input = {sweep.lines.resultShape, std::move(result)};
  }
  return input;
}

Values test::evaluate(const Element &element, const Rule &rule,
                      const Values &dofs, int direction) {
  ModeSet modes = productModes(element);
  Chain chain = toProductModes(element);
  for (const auto &[d, lines] : stages(modes, rule.counts)) {
    chain.push_back({factorTable(element, rule, d, d == direction), lines});
    EXPECT_EQ(chain.back().table.columns, tableColumns(modes, d));
  }
  Array result = run(chain, dofArray(element, dofs));
  EXPECT_EQ(result.shape, arrayShape(rule.shape, rule.counts));
  return result.values;
}

Values test::collocate(const Rule &rule, const Values &values, int direction) {
  std::vector<int> shape = arrayShape(rule.shape, rule.counts);
  return run({sweepAlong(collocationDerivative(rule, direction),
                         dimension(rule.shape) - 1 - direction, shape)},
             {shape, values})
      .values;
}

/// d eta_e / d xi_x at every point.
static Values collapseFactors(const Rule &rule, int e, int x) {
  Values factors(pointCount(rule), e == x || collapses(rule.shape, e, x));
  int faster = 1;
  for (int d = 0; d < dimension(rule.shape); ++d) {
    Values etas = points(rule, d);
    for (int i = 0; i < std::ssize(factors); ++i) {
      double eta = etas[i / faster % rule.counts[d]];
      if (d == e && e != x)
        factors[i] *= (1 + eta) / 2;
      if (collapses(rule.shape, e, d))
        factors[i] /= (1 - eta) / 2;
    }
    faster *= rule.counts[d];
  }
  return factors;
}

Values test::byChainRule(const Rule &rule, int direction,
                         const std::function<Values(int)> &slopesInEta) {
  Values result(pointCount(rule));
  for (int e = 0; e <= direction; ++e) {
    Values slopes = slopesInEta(e);
    Values factors = collapseFactors(rule, e, direction);
    for (size_t i = 0; i < result.size(); ++i)
      result[i] += factors[i] * slopes[i];
  }
  return result;
}

Values test::atPoints(const Evaluation &evaluation, const Rule &rule,
                      const Values &dofs) {
  const auto &[element, direction, collocated] = evaluation;
  if (!collocated && element.family != Family::Points)
    return times(tabulate(element, referencePoints(rule), direction), dofs);
  Values values = evaluate(element, rule, dofs);
  for (int x = 0; x < 3; ++x)
    for (int n = 0; n < derivativeOrder(direction, x); ++n)
      values = byChainRule(rule, x,
                           [&](int e) { return collocate(rule, values, e); });
  return values;
}

testing::AssertionResult test::near(const Values &actual,
                                    const Values &expected, double tolerance) {
  if (actual.size() != expected.size())
    return testing::AssertionFailure()
           << actual.size() << " values, not " << expected.size();
  double scale = 1;
  for (double value : expected)
    scale = std::max(scale, std::abs(value));
  for (size_t i = 0; i < actual.size(); ++i)
    if (!(std::abs(actual[i] - expected[i]) <= tolerance * scale))
      return testing::AssertionFailure()
             << "entry " << i << " is " << actual[i] << ", not " << expected[i]
             << ", on a scale of " << scale;
  return testing::AssertionSuccess();
}
