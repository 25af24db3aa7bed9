// Functions from the builder library, against sums over dense tables.

#include "builder/IRGenerator.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

using namespace nekc;
using Values = std::vector<double>;

namespace {

/// More than one batch, and no multiple of any width.
constexpr int kElements = 11;

Values randomValues(int perElement, unsigned seed) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<double> uniform(0.5, 1.5);
  Values values(static_cast<size_t>(perElement) * kElements);
  for (double &value : values)
    value = uniform(engine);
  return values;
}

/// Applies the table to each element's entries.
Values multiply(const Table &table, const Values &x) {
  Values y(static_cast<size_t>(table.rows) * kElements);
  for (int e = 0; e < kElements; ++e)
    for (int row = 0; row < table.rows; ++row)
      for (int column = 0; column < table.columns; ++column)
        y[(e * table.rows) + row] +=
            table(row, column) * x[(e * table.columns) + column];
  return y;
}

/// The sum of w * jac * f * (test function), where `jac` is per element.
Values integrate(const Element &element, const Rule &rule, Values f,
                 const Values &jac, int direction = kValue) {
  const Values w = pointWeights(rule);
  for (size_t i = 0; i < f.size(); ++i)
    f[i] *= w[i % w.size()] * jac[i / w.size()];
  return multiply(
      transposed(tabulate(element, referencePoints(rule), direction)), f);
}

Values evaluate(const Element &element, const Rule &rule, const Values &dofs,
                int direction = kValue) {
  return multiply(tabulate(element, referencePoints(rule), direction), dofs);
}

void addTo(Values &sum, const Values &term, double factor = 1) {
  sum.resize(term.size());
  for (size_t i = 0; i < term.size(); ++i)
    sum[i] += factor * term[i];
}

void expectOutputs(const ir::IRGenerator &generator,
                   const std::vector<std::span<const double>> &inputs,
                   const std::vector<Values> &expected) {
  std::vector<Values> actual;
  actual.reserve(expected.size());
  for (const Values &values : expected)
    actual.emplace_back(values.size(), NAN);
  generator.compile({"--no-cache"})(inputs, {actual.begin(), actual.end()},
                                    kElements);
  for (size_t output = 0; output < expected.size(); ++output) {
    double largest = 0;
    for (double value : expected[output])
      largest = std::max(largest, std::abs(value));
    for (size_t i = 0; i < expected[output].size(); ++i)
      ASSERT_NEAR(actual[output][i], expected[output][i], 1e-12 * largest)
          << "output " << output << ", entry " << i;
  }
}

template <typename Work>
void expectError(const std::string &part, Work work) {
  try {
    work();
    ADD_FAILURE() << "no error that says: " << part;
  } catch (const ir::Error &error) {
    EXPECT_NE(std::string(error.what()).find(part), std::string::npos)
        << error.what();
  }
}

const Element kQuad = {Shape::Quad, Family::Modified, {3, 2}};
const Rule kQuadRule = {Shape::Quad, PointFamily::Lobatto, {5, 4}};

} // namespace

TEST(Builder, CoreOperationsWorkOnEveryShape) {
  for (const Element &element :
       {Element{Shape::Seg, Family::Lagrange, {3}}, kQuad,
        Element{Shape::Tri, Family::Lagrange, {2, 2}},
        Element{Shape::Hex, Family::Lagrange, {1, 3, 2}},
        Element{Shape::Tet, Family::Orthogonal, {2, 2, 2}},
        Element{Shape::Prism, Family::Modified, {1, 2, 2}},
        Element{Shape::Pyr, Family::Modified, {2, 2, 2}}}) {
    SCOPED_TRACE(name(element.shape));
    const Rule rule = nektarRule(element.shape, element.degrees);
    const int last = dimension(element.shape) - 1;
    ir::IRGenerator ir(element.shape);
    ir::Block dofs = ir.input(element);
    ir::Scalar dx = ir.at(ir.inputPerElement()) * ir.weight(rule);
    ir::Scalar u = ir.at(ir.evaluate(dofs, rule));
    ir::Scalar slope = ir.at(ir.evaluate(dofs, rule, last));
    ir.output(
        ir.add(ir.integrate(ir.pointwise(rule, sin(u) * dx), element),
               ir.integrate(ir.pointwise(rule, 3 * slope * dx), element, 0)));

    const Values x = randomValues(dofCount(element), 1),
                 jac = randomValues(1, 2);
    Values sine = evaluate(element, rule, x);
    for (double &value : sine)
      value = std::sin(value);
    Values y = integrate(element, rule, sine, jac);
    addTo(y, integrate(element, rule, evaluate(element, rule, x, last), jac, 0),
          3);
    expectOutputs(ir, {x, jac}, {y});
  }
}

TEST(Builder, ScalarsMeanWhatDoublesDo) {
  auto formula = [](auto a, auto b) {
    using std::abs, std::cos, std::exp, std::log, std::max, std::min, std::pow,
        std::sin, std::sqrt, std::tanh;
    return (-a / b) + pow(a, b) - (2 * min(a, b)) + (max(a, b) * abs(a - b)) +
           (sqrt(a) * exp(b)) + (log(a) * sin(b)) + (cos(a) * tanh(b));
  };
  ir::IRGenerator ir(Shape::Quad);
  ir::Block pair = ir.input(kQuadRule, 2);
  ir.output(ir.pointwise(
      kQuadRule, formula(ir.at(ir.field(pair, 0)), ir.at(ir.field(pair, 1))) +
                     formula(ir::Scalar(0.7), ir::Scalar(1.2))));

  const Values x = randomValues(2 * pointCount(kQuadRule), 1);
  Values y(x.size() / 2);
  for (size_t i = 0; i < y.size(); ++i)
    y[i] = formula(x[i], x[y.size() + i]) + formula(0.7, 1.2);
  expectOutputs(ir, {x}, {y});
}

TEST(Builder, ShorthandMatchesItsDefinition) {
  ir::IRGenerator ir(Shape::Quad);
  ir::Block dofs = ir.input(kQuad), jac = ir.inputPerElement(),
            factors = ir.inputPerElement(4);
  ir::Block values = ir.bwd(dofs, kQuadRule);
  ir.output(values);
  ir.output(ir.iproduct(values, kQuad, jac));
  ir.output(ir.mass(dofs, kQuadRule, jac));
  ir.output(ir.helmholtz(dofs, kQuadRule, jac, factors, 2.5));
  ir.output(ir.physDeriv(values, factors)[1]);

  const Values x = randomValues(dofCount(kQuad), 1), j = randomValues(1, 2),
               f = randomValues(4, 3), u = evaluate(kQuad, kQuadRule, x),
               mass = integrate(kQuad, kQuadRule, u, j);
  auto scaled = [&](Values at, int field) {
    for (size_t i = 0; i < at.size(); ++i)
      at[i] *= f[(field * size_t{kElements}) + (i / pointCount(kQuadRule))];
    return at;
  };
  Values helmholtz, derivative;
  addTo(helmholtz, mass, 2.5);
  for (int i : {0, 1}) {
    derivative.clear();
    for (int d : {0, 1})
      addTo(derivative, scaled(evaluate(kQuad, kQuadRule, x, d), (2 * i) + d));
    for (int d : {0, 1})
      addTo(helmholtz,
            integrate(kQuad, kQuadRule, scaled(derivative, (2 * i) + d), j, d));
  }
  expectOutputs(ir, {x, j, f}, {u, mass, mass, helmholtz, derivative});
}

TEST(Builder, FieldsAndBlocksMayBeUsedFreely) {
  const Element element = {Shape::Tri, Family::Lagrange, {2, 2}};
  const Rule rule = symmetricRule(Shape::Tri, 4).value();
  ir::IRGenerator ir(Shape::Tri);
  ir::Block pair = ir.input(element, 2);
  ir::Block second = ir.field(ir.evaluate(pair, rule), 1);
  ir.output(pair);
  ir.output(second);
  ir.output(second);
  ir.output(ir.pointwise(rule, 7));

  const Values x = randomValues(2 * dofCount(element), 1);
  const Values u =
      evaluate(element, rule, {x.begin() + (std::ssize(x) / 2), x.end()});
  expectOutputs(ir, {x}, {x, u, u, Values(u.size(), 7)});
}

TEST(Builder, InverseMassUndoesMass) {
  ir::IRGenerator ir(Shape::Quad);
  ir::Block dofs = ir.input(kQuad), jac = ir.input(kQuadRule);
  ir.output(ir.inverseMass(ir.mass(dofs, kQuadRule, jac), jac));
  const Values x = randomValues(dofCount(kQuad), 1);
  expectOutputs(ir, {x, randomValues(pointCount(kQuadRule), 2)}, {x});
}

TEST(Builder, RefusesWrongCallsAndGoesOn) {
  ir::IRGenerator ir(Shape::Quad), other(Shape::Quad);
  const Rule gauss = {Shape::Quad, PointFamily::Gauss, kQuadRule.counts};
  ir::Block dofs = ir.input(kQuad), values = ir.bwd(dofs, kQuadRule),
            jac = ir.inputPerElement();
  expectError("no output", [&] { ir.compile(); });
  expectError("not a tri", [&] { ir.input(Element{Shape::Tri}); });
  expectError("degree", [&] {
    ir.input(Element{Shape::Quad, Family::Modified, {99, 1}});
  });
  expectError("fields", [&] { ir.input(kQuad, 0); });
  expectError("no field 1", [&] { ir.field(dofs, 1); });
  expectError("block of DoFs", [&] { ir.bwd(values, kQuadRule); });
  expectError("at points", [&] { ir.integrate(dofs, kQuad); });
  expectError("evaluate them", [&] { ir.at(dofs); });
  expectError("direction", [&] { ir.evaluate(dofs, kQuadRule, 2); });
  expectError("another rule", [&] { ir.pointwise(gauss, ir.at(values)); });
  expectError("another rule",
              [&] { ir.pointwise(kQuadRule, ir.weight(gauss)); });
  expectError("rule's points", [&] { ir.mass(dofs, gauss, values); });
  expectError("different", [&] { ir.add(dofs, values); });
  expectError("Factors", [&] { ir.helmholtz(dofs, kQuadRule, jac, jac); });
  expectError("another generator", [&] { other.output(dofs); });
  expectError("another generator",
              [&] { ir.at(values) + other.weight(kQuadRule); });

  ir.output(values);
  expectError("--fast", [&] { ir.compile({"--fast"}); });
  const Values x = randomValues(dofCount(kQuad), 1);
  expectOutputs(ir, {x, randomValues(1, 2)}, {evaluate(kQuad, kQuadRule, x)});
}

TEST(Builder, KernelsCheckTheirArraysAndOutliveTheGenerator) {
  const ir::Kernel kernel = [] {
    ir::IRGenerator ir(Shape::Quad);
    ir.output(ir.pointwise(kQuadRule, 2 * ir.at(ir.input(kQuadRule))));
    return ir.compile({"--no-cache"});
  }();
  Values x(pointCount(kQuadRule), 3), y(x.size());
  expectError("1 inputs, not 0", [&] { kernel({}, {y}, 1); });
  expectError("input 0 has 20 values", [&] { kernel({x}, {y}, 2); });
  expectError("input 0 has 20 values", [&] { kernel({x}, {y}, -1); });
  expectError("overlaps", [&] { kernel({x}, {x}, 1); });
  kernel({std::span<double>()}, {std::span<double>()}, 0);
  kernel({x}, {y}, 1);
  EXPECT_EQ(y, Values(x.size(), 6));
}
