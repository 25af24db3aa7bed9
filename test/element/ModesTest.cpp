// Sums over orthonormal modes, against sums over a rule's points.

#include "element/Modes.h"
#include "Support.h"

#include <algorithm>
#include <cmath>

using namespace nekc;
using namespace nekc::test;

static std::vector<Evaluation> valueAndGradient(const Element &element,
                                                bool collocated = false) {
  std::vector<Evaluation> evaluations;
  for (int d = kValue; d < dimension(element.shape); ++d)
    evaluations.push_back({element, d, collocated});
  return evaluations;
}

/// Like `atPoints`, but quick at high degree: first derivatives under a product
/// rule come from differentiated tables.
static Values quicklyAtPoints(const Evaluation &evaluation, const Rule &rule,
                              const Values &dofs) {
  const auto &[element, direction, collocated] = evaluation;
  if (collocated || !isProduct(rule) || isSecondDerivative(direction))
    return atPoints(evaluation, rule, dofs);
  if (direction == kValue)
    return evaluate(element, rule, dofs);
  return byChainRule(rule, direction,
                     [&](int e) { return evaluate(element, rule, dofs, e); });
}

/// The samples that have modes.
static std::vector<Element> modalElements(Shape shape) {
  std::vector<Element> elements = sampleElements(shape);
  std::erase_if(elements, [&](const Element &element) {
    return !canUseModes(gaussRule(shape, {}), {element});
  });
  return elements;
}

static void expectSameInnerProducts(const Rule &rule,
                                    std::span<const Evaluation> evaluations) {
  SCOPED_TRACE(describe(evaluations[0].element) + " under " + describe(rule));
  std::vector<Chain> chains = toOrthonormalModes(rule, evaluations);
  ASSERT_EQ(chains.size(), evaluations.size());
  Values weight = pointWeights(rule);
  std::vector<Values> weighted;
  std::vector<Values> modal;
  for (size_t e = 0; e < chains.size(); ++e) {
    const Element &element = evaluations[e].element;
    Values dofs = randomValues(dofCount(element), e);
    ASSERT_FALSE(chains[e].empty());
    ASSERT_EQ(chains[e].back().lines.resultShape,
              chains[0].back().lines.resultShape);
    modal.push_back(run(chains[e], dofArray(element, dofs)).values);
    Values &values =
        weighted.emplace_back(quicklyAtPoints(evaluations[e], rule, dofs));
    for (size_t i = 0; i < values.size(); ++i)
      values[i] *= std::sqrt(weight[i]);
  }
  auto size = [&](size_t e) {
    return std::max(std::sqrt(dot(weighted[e], weighted[e])), 1.0);
  };
  for (size_t f = 0; f < chains.size(); ++f)
    for (size_t g = 0; g <= f; ++g)
      EXPECT_NEAR(dot(modal[f], modal[g]), dot(weighted[f], weighted[g]),
                  1e-13 * size(f) * size(g))
          << "evaluations " << f << " and " << g;
}

TEST(Modes, KeepInnerProductsUnderExactAndInexactRules) {
  for (Shape shape : kShapes)
    for (const Element &element : modalElements(shape))
      for (PointFamily family : kPointFamilies)
        for (Triple counts :
             {Triple{2, 1, 1}, {2, 2, 2}, {4, 5, 3}, {6, 6, 6}, {7, 8, 12}})
          if (Rule rule = {shape, family, within(shape, counts)};
              !whyInvalid(rule))
            for (bool collocated : {false, true})
              expectSameInnerProducts(rule,
                                      valueAndGradient(element, collocated));
}

TEST(Modes, KeepInnerProductsOfEachEvaluationAlone) {
  for (Shape shape : kShapes)
    for (const Element &element : modalElements(shape))
      for (const Evaluation &evaluation : valueAndGradient(element))
        expectSameInnerProducts(nektarRule(shape, element.degrees),
                                {&evaluation, 1});
}

TEST(Modes, KeepInnerProductsBetweenElements) {
  for (Shape shape : kShapes) {
    std::vector<Evaluation> evaluations;
    for (const Element &element : modalElements(shape))
      std::ranges::copy(valueAndGradient(element, evaluations.size() % 5 == 0),
                        std::back_inserter(evaluations));
    for (PointFamily family : kPointFamilies)
      expectSameInnerProducts({shape, family, within(shape, {6, 5, 7})},
                              evaluations);
  }
}

static std::vector<Evaluation> allDerivatives(const Element &element,
                                              bool collocated = false) {
  std::vector<Evaluation> evaluations;
  for (int direction : directionsOn(element.shape))
    evaluations.push_back({element, direction, collocated});
  return evaluations;
}

TEST(Modes, KeepInnerProductsOfSecondDerivatives) {
  for (Shape shape : kShapes)
    for (const Element &element : modalElements(shape))
      for (bool collocated : {false, true})
        expectSameInnerProducts(
            {shape, PointFamily::Gauss, within(shape, {4, 5, 3})},
            allDerivatives(element, collocated));
}

TEST(Modes, KeepInnerProductsUnderSymmetricRules) {
  for (Shape shape : {Shape::Tri, Shape::Tet}) {
    for (const Element &element : modalElements(shape))
      for (int degree : {1, 2, 5, 6, 10})
        expectSameInnerProducts(symmetricRule(shape, degree).value(),
                                allDerivatives(element));
    for (int degree : {5, 12, 15})
      expectSameInnerProducts(
          symmetricRule(shape, degree).value(),
          allDerivatives(elementOf(shape, Family::Modified, 10)));
  }
}

TEST(Modes, ExistWhereTheDofsAndTheRuleAllow) {
  for (Shape shape : kShapes) {
    Element element = elementOf(shape, Family::Lagrange, 2);
    Rule rule = nektarRule(shape, element.degrees);
    EXPECT_TRUE(canUseModes(rule, {element}));
    EXPECT_FALSE(canUseModes(nodesRule(element), {element}));
    EXPECT_FALSE(canUseModes(rule, {elementOf(shape, Family::Points, 3)}));
    EXPECT_EQ(canUseModes(rule, {listedElement(shape, element.degrees)}),
              !isTensor(shape) && shape != Shape::Prism);
  }
}

TEST(Modes, AreTheSameUnderAnyExactRule) {
  for (Shape shape : {Shape::Tri, Shape::Tet}) {
    for (int degree = 1; degree <= 7; ++degree) {
      std::vector<Evaluation> evaluations =
          valueAndGradient(elementOf(shape, Family::Modified, degree));
      int exact = 2 * degree;
      EXPECT_EQ(multiplyAdds(toOrthonormalModes(
                    symmetricRule(shape, exact).value(), evaluations)),
                multiplyAdds(toOrthonormalModes(
                    gaussRule(shape, {exact, exact, exact}), evaluations)))
          << name(shape) << ", degree " << degree;
    }
  }
}

TEST(Modes, KeepInnerProductsAtHighDegree) {
  for (Shape shape : kShapes) {
    for (Family family : kFamilies) {
      Element element = elementOf(shape, family, highDegree());
      expectSameInnerProducts(nektarRule(shape, element.degrees),
                              valueAndGradient(element, shape == Shape::Pyr));
    }
  }
}

TEST(Modes, KeepInnerProductsUnderTheLargestRule) {
  constexpr int kMost = kMaxPointsPerDirection;
  for (Shape shape : {Shape::Tri, Shape::Pyr})
    expectSameInnerProducts(
        {shape, PointFamily::Gauss, within(shape, {9, kMost, kMost})},
        valueAndGradient(elementOf(shape, Family::Modified, 7)));
}

static std::vector<Chain> chainsOf(Shape shape, Family family, int degree,
                                   bool withValue = true) {
  Element element = elementOf(shape, family, degree);
  std::vector<Evaluation> evaluations = valueAndGradient(element);
  return toOrthonormalModes(nektarRule(shape, element.degrees),
                            std::span(evaluations).subspan(withValue ? 0 : 1));
}

TEST(Modes, AreSparse) {
  EXPECT_LE(multiplyAdds(chainsOf(Shape::Hex, Family::Modified, 4)), 1875);
  EXPECT_LE(multiplyAdds(chainsOf(Shape::Prism, Family::Modified, 4)), 1335);
  EXPECT_LE(multiplyAdds(chainsOf(Shape::Tet, Family::Modified, 4)), 911);
  EXPECT_LE(multiplyAdds(chainsOf(Shape::Pyr, Family::Modified, 4)), 2000);
  // Three dense value tables and three of 6 entries, on 25 lines each.
  EXPECT_LE(multiplyAdds(chainsOf(Shape::Hex, Family::Lagrange, 4)),
            3 * (25 + 6) * 25);
}

TEST(Modes, LeaveOutThoseThatNoEvaluationNeeds) {
  for (Family family : kFamilies) {
    for (int degree : {1, 4, 10}) {
      for (bool withValue : {false, true}) {
        Element span = elementOf(Shape::Tet, Family::Orthogonal,
                                 withValue ? degree : degree - 1);
        EXPECT_EQ(chainsOf(Shape::Tet, family, degree, withValue)[0]
                      .back()
                      .lines.resultShape,
                  std::vector{dofCount(span)});
      }
    }
  }
}

TEST(Modes, StartWithOneSweepPerDirectionOnTensorCells) {
  for (Family family : kFamilies)
    for (const Chain &chain : chainsOf(Shape::Hex, family, 3))
      for (int d = 0; d < 3; ++d)
        EXPECT_EQ(chain.at(d).lines.axis, 2 - d);
}
