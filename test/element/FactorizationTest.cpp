// Sum-factorised evaluation, against dense tabulation.

#include "Support.h"

#include <cmath>

using namespace nekc;
using namespace nekc::test;

static void expectMatchesDense(const Element &element, const Rule &rule,
                               double tolerance) {
  Values dofs = randomValues(dofCount(element));
  EXPECT_TRUE(near(evaluate(element, rule, dofs),
                   times(tabulate(element, referencePoints(rule)), dofs),
                   tolerance))
      << describe(element) << " under " << describe(rule);
}

TEST(Factorization, MatchesDenseTabulation) {
  for (Shape shape : kShapes)
    for (const Element &element : sampleElements(shape))
      for (PointFamily family : kPointFamilies)
        expectMatchesDense(element, {shape, family, within(shape, {5, 3, 4})},
                           1e-13);
}

TEST(Factorization, MatchesDenseTabulationAtHighDegree) {
  for (Shape shape : kShapes)
    for (Family family : kFamilies)
      expectMatchesDense(
          elementOf(shape, family, highDegree()),
          {shape, PointFamily::Lobatto, within(shape, {4, 5, 9})}, 1e-12);
}

TEST(Factorization, DifferentiatedTablesGiveDerivativesInEta) {
  for (Shape shape : kShapes) {
    Rule rule = {shape, PointFamily::Lobatto, within(shape, {6, 7, 11})};
    for (const Element &element : sampleElements(shape)) {
      Values dofs = randomValues(dofCount(element));
      Values values = evaluate(element, rule, dofs);
      for (int d = 0; d < dimension(shape); ++d)
        EXPECT_TRUE(near(evaluate(element, rule, dofs, d),
                         collocate(rule, values, d), 1e-12))
            << describe(element);
    }
  }
}

TEST(Factorization, PointsAreTheirOwnValues) {
  Rule rule = {Shape::Tet, PointFamily::Lobatto, {3, 4, 5}};
  Element element = {Shape::Tet, Family::Points, {2, 3, 4}};
  Values values = randomValues(pointCount(rule));
  EXPECT_EQ(evaluate(element, rule, values), values);
  for (int d = 0; d < 3; ++d)
    EXPECT_EQ(evaluate(element, rule, values, d), collocate(rule, values, d));
}

TEST(Factorization, UsesGroupsOnlyWhereTheDataIsRagged) {
  auto groupCounts = [](Shape shape) {
    std::vector<size_t> counts;
    for (const Stage &stage :
         stages(productModes(elementOf(shape, Family::Modified, 3)), {5, 5, 5}))
      counts.push_back(stage.lines.groups.size());
    return counts;
  };
  EXPECT_EQ(groupCounts(Shape::Hex), (std::vector<size_t>{0, 0, 0}));
  EXPECT_EQ(groupCounts(Shape::Tet), (std::vector<size_t>{10, 4, 0}));
  EXPECT_EQ(groupCounts(Shape::Prism), (std::vector<size_t>{5, 0, 0}));
  EXPECT_EQ(groupCounts(Shape::Pyr), (std::vector<size_t>{16, 0, 0}));
}

/// The tables of a segment of each degree, under rules on and off its roots.
template <typename Check>
static void forSegmentTables(Family family, Check check) {
  for (int degree = 1; degree <= kMaxDegree; ++degree) {
    for (PointFamily pointFamily : kPointFamilies) {
      for (int n = std::max(degree, 2); n <= degree + 2; ++n) {
        Element element = elementOf(Shape::Seg, family, degree);
        Rule rule = {Shape::Seg, pointFamily, {n, 0, 0}};
        SCOPED_TRACE(describe(element) + " under " + describe(rule));
        for (bool differentiated : {false, true})
          check(factorTable(element, rule, 0, differentiated), differentiated);
      }
    }
  }
}

TEST(Factorization, ZerosAreExact) {
  for (Family family : kFamilies)
    forSegmentTables(family, [](const Table &table, bool) {
      for (double value : table.values)
        ASSERT_TRUE(value == 0 || std::abs(value) > 1e-8) << value;
    });
}

TEST(Factorization, NodalTablesAreMirrored) {
  forSegmentTables(Family::Lagrange, [](const Table &table, bool isOdd) {
    auto mirrored = table.values.rbegin();
    for (double value : table.values)
      ASSERT_DOUBLE_EQ(isOdd ? -value : value, *mirrored++);
  });
}

TEST(Factorization, ModalTablesHaveParity) {
  for (Family family : {Family::Modified, Family::Orthogonal})
    forSegmentTables(family, [](const Table &table, bool differentiated) {
      for (int p = 2; p < table.columns; ++p) {
        int sign = (p % 2 == 1) == differentiated ? 1 : -1;
        for (int i = 0; i < table.rows; ++i)
          ASSERT_EQ(table(i, p), sign * table(table.rows - 1 - i, p));
      }
    });
}

TEST(Sweep, CountsSharedSweepsOnce) {
  Table dense(2, 3);
  dense.values = {1, 2, 3, 4, 5, 6};
  Table sparse(2, 3);
  sparse(1, 2) = 1;
  Chain first = tensorProduct({dense, dense});
  Chain second = tensorProduct({dense, sparse});
  Chain grouped = {{dense, {{8}, 0, {{{0, 2}, {0, 1}, {0, 1}, 4, 2, 2}}}}};
  EXPECT_EQ(multiplyAdds({{first}}), (3 * 6) + (2 * 6));
  EXPECT_EQ(multiplyAdds({{first, second}}), (3 * 6) + (2 * 6) + 2);
  EXPECT_EQ(multiplyAdds({{grouped}}), 4 * 4);
}
