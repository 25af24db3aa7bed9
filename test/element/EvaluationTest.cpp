// Chains from DoFs to points, against dense tables and their products.

#include "Support.h"

#include <algorithm>
#include <cmath>

using namespace nekc;
using namespace nekc::test;

/// Inexact product rules, the nodes of every node set, and a symmetric rule.
static std::vector<Rule> sampleRules(Shape shape) {
  std::vector<Rule> rules = {
      {shape, PointFamily::Gauss, within(shape, {2, 3, 2})},
      {shape, PointFamily::Lobatto, within(shape, {5, 3, 4})},
      nodesRule(elementOf(shape, Family::Lagrange, 0)),
      nodesRule(elementOf(shape, Family::Lagrange, 2, NodeSet::Gmsh)),
      nodesRule(listedElement(shape, {1, 1, 1})),
      nodesRule(isTensor(shape)
                    ? Element{shape, Family::Lagrange, within(shape, {3, 1, 2})}
                    : elementOf(shape, Family::Lagrange, 3))};
  if (std::optional<Rule> symmetric = symmetricRule(shape, 5))
    rules.push_back(*symmetric);
  return rules;
}

static Element pointsOf(const Rule &rule) {
  Element element = elementOfNodes(rule);
  element.family = Family::Points;
  return element;
}

/// Calls `check(element, collocated, rule)` for those that go together.
template <typename Check>
static void forSamples(Shape shape, Check check) {
  for (const Rule &rule : sampleRules(shape)) {
    ASSERT_EQ(whyInvalid(rule), std::nullopt);
    std::vector<Element> elements = sampleElements(shape);
    if (isProduct(rule))
      elements.push_back(pointsOf(rule));
    for (const Element &element : elements) {
      SCOPED_TRACE(describe(element) + " under " + describe(rule));
      check(element, false, rule);
      if (isProduct(rule))
        check(element, true, rule);
    }
  }
}

static Values applied(const Chain &chain, const Element &element,
                      const Values &dofs, const Rule &rule) {
  EXPECT_FALSE(chain.empty());
  Array result = run(chain, dofArray(element, dofs));
  EXPECT_EQ(result.shape, pointShape(rule));
  return result.values;
}

TEST(Evaluation, ChainsAndTablesMatchPlainEvaluation) {
  for (Shape shape : kShapes) {
    forSamples(
        shape, [&](const Element &element, bool collocated, const Rule &rule) {
          Values dofs = randomValues(dofCount(element));
          for (int direction : directionsOn(shape)) {
            Evaluation evaluation = {element, direction, collocated};
            Values expected = atPoints(evaluation, rule, dofs);
            EXPECT_TRUE(
                near(times(tabulate(evaluation, rule), dofs), expected, 1e-11))
                << "direction " << direction;
            EXPECT_TRUE(
                near(applied(toPoints(evaluation, rule), element, dofs, rule),
                     expected, 1e-11))
                << "direction " << direction;
          }
        });
  }
}

TEST(Evaluation, TablesOfLargeElementsMatchPlainEvaluation) {
  for (auto [shape, degree] : {std::pair(Shape::Tet, 14), {Shape::Pyr, 11}}) {
    Element element = elementOf(shape, Family::Lagrange, degree);
    Rule rule = gaussRule(shape, {6, 8, 4});
    Values dofs = randomValues(dofCount(element));
    for (int direction : {kValue, 0, 1, 2})
      EXPECT_TRUE(near(times(tabulate({element, direction}, rule), dofs),
                       atPoints({element, direction}, rule, dofs), 1e-12))
          << describe(element) << ", direction " << direction;
  }
}

TEST(Evaluation, SweepsAlongEachAxisBetweenArrays) {
  Element element = {Shape::Hex, Family::Lagrange, {3, 2, 4}};
  for (int direction : directionsOn(Shape::Hex)) {
    Chain chain = toPoints({element, direction}, nodesRule(element));
    ASSERT_EQ(chain.size(), 3U);
    for (int d = 0; d < 3; ++d) {
      const auto &[table, lines] = chain[d];
      EXPECT_TRUE(lines.groups.empty());
      EXPECT_EQ(lines.axis, 2 - d);
      Values input = randomValues(table.columns);
      EXPECT_EQ(times(table, input) == input,
                derivativeOrder(direction, d) == 0);
    }
  }
}

static void expectDiagonal(const Evaluation &a, const Evaluation &b,
                           const Rule &rule) {
  Values dofs = randomValues(dofCount(a.element));
  Table product = tabulate(a, rule);
  std::ranges::transform(product.values, tabulate(b, rule).values,
                         product.values.begin(), std::multiplies());
  Values sum(pointCount(rule));
  for (const Chain &chain : diagonalChains(a, b, rule))
    std::ranges::transform(sum, applied(chain, a.element, dofs, rule),
                           sum.begin(), std::plus());
  EXPECT_TRUE(near(sum, times(product, dofs), 1e-12))
      << describe(a.element) << ", directions " << a.direction << " and "
      << b.direction;
}

TEST(Evaluation, DiagonalsMatchDenseProducts) {
  for (Shape shape : kShapes) {
    std::vector<int> all = directionsOn(shape);
    size_t turn = 0;
    forSamples(shape, [&](const Element &element, bool collocated,
                          const Rule &rule) {
      expectDiagonal({element, all[turn % all.size()], collocated},
                     {element, all[turn / all.size() % all.size()], collocated},
                     rule);
      ++turn;
    });
  }
}

TEST(Evaluation, DiagonalsOfProductBasesAreSumFactorised) {
  for (Shape shape : {Shape::Tri, Shape::Tet, Shape::Prism, Shape::Pyr}) {
    Rule rule = {shape, PointFamily::Lobatto, within(shape, {8, 9, 7})};
    Triple degrees = shape == Shape::Tri ? Triple{15, 16} : Triple{6, 7, 8};
    for (Family family : {Family::Modified, Family::Orthogonal}) {
      Element element = {shape, family, degrees};
      for (int i = kValue; i < dimension(shape); ++i) {
        for (int j = kValue; j <= i; ++j) {
          Evaluation a = {element, i, shape == Shape::Pyr};
          Evaluation b = {element, j, shape == Shape::Pyr};
          expectDiagonal(a, b, rule);
          EXPECT_EQ(std::ssize(diagonalChains(a, b, rule).back()),
                    dimension(shape))
              << describe(element) << ", directions " << i << " and " << j;
        }
      }
    }
  }
}

/// Contracts with one DoF vector on each side, which is a product of pairs.
TEST(Evaluation, PairsMatchDenseProducts) {
  for (Shape shape : {Shape::Seg, Shape::Quad, Shape::Hex}) {
    Rule rule = {shape, PointFamily::Gauss, within(shape, {4, 2, 3})};
    Element test = {shape, Family::Modified, within(shape, {2, 4, 1})};
    Element trial = {shape, Family::Lagrange, within(shape, {3, 1, 2})};
    Values v = randomValues(dofCount(test), 1);
    Values u = randomValues(dofCount(trial), 2);
    Triple extents = {};
    for (int d = 0; d < 3; ++d)
      extents[d] = (test.degrees[d] + 1) * (trial.degrees[d] + 1);
    Array pairs = {arrayShape(shape, extents), {}};
    for (Triple pair :
         lattice(shape, {extents[0] - 1, extents[1] - 1, extents[2] - 1})) {
      int i = 0;
      int j = 0;
      for (int d = 2; d >= 0; --d) {
        int width = trial.degrees[d] + 1;
        i = (i * (test.degrees[d] + 1)) + (pair[d] / width);
        j = (j * width) + (pair[d] % width);
      }
      pairs.values.push_back(v[i] * u[j]);
    }
    for (int first : directionsOn(shape)) {
      for (int second : directionsOn(shape)) {
        Values expected = atPoints({test, first}, rule, v);
        std::ranges::transform(expected, atPoints({trial, second}, rule, u),
                               expected.begin(), std::multiplies());
        Chain chain = pairChain({test, first}, {trial, second}, rule).value();
        EXPECT_TRUE(near(run(chain, pairs).values, expected, 1e-13));
      }
    }
  }
}

TEST(Evaluation, PairsNeedArraysAndAProductRule) {
  Element quad = elementOf(Shape::Quad, Family::Lagrange, 2);
  Element gmsh = elementOf(Shape::Quad, Family::Lagrange, 2, NodeSet::Gmsh);
  Element tri = elementOf(Shape::Tri, Family::Modified, 2);
  EXPECT_FALSE(pairChain({quad}, {gmsh}, gaussRule(Shape::Quad, {4, 4})));
  EXPECT_FALSE(pairChain({quad}, {quad}, nodesRule(quad)));
  EXPECT_FALSE(pairChain({tri}, {tri}, gaussRule(Shape::Tri, {4, 4})));
}
