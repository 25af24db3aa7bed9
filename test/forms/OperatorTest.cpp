// Derived operators, against forms that are derived by hand.

#include "OneElement.h"

#include "algebra/Fingerprint.h"

#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>

#include <map>

namespace nekc {
namespace {

/// Functions that end in the same digit have the same values.
std::string solid(llvm::StringRef shape = "prism",
                  llvm::StringRef geometry = "lagrange(2)",
                  llvm::StringRef rule = "gauss(2)", int degree = 2) {
  return header(shape, llvm::formatv("lagrange({0})", degree).str(), geometry,
                rule) +
         R"(
      space W = lagrange(1)
      trial u1 : V[dim]  field f1 : V[dim]  trial p4 : W  field g4 : W
      test v2 : V[dim]  field f2 : V[dim]  test q5 : W
      field d3 : V[dim]  test z6 : W[dim]
      param mu = 0.7  param lambda = 1.3
      def strain(F) = (transpose(F) * F - I) / 2
      def svk(F) = lambda / 2 * tr(strain(F))^2 + mu * tr(strain(F) * strain(F))
      def neo(F) = mu / 2 * (inner(F, F) - dim) - mu * log(det(F)) + lambda / 2 * log(det(F))^2
      def ofC(C, J) = mu * J^(-2/3) * tr(C) + J^(-4/3) * (tr(C)^2 - tr(C * C)) + lambda * (J - 1)^2
      def mooney(F) = ofC(transpose(F) * F, det(F))
      def F(d) = I + grad(d) / 32
      def jacobian(energy) = derivative(derivative(energy, d3, v2), d3, u1)
      let flow = (dot(grad(u1) * d3, v2) - p4 * div(v2) + x[0] * q5 * u1[1]) * dx
                 + p4 * q5 * dx(gauss(3))
      )";
}

std::vector<std::string> namesOf(const Program &program,
                                 const std::vector<int> &functions) {
  std::vector<std::string> names;
  names.reserve(functions.size());
  for (int index : functions)
    names.push_back(program.functions[index].name);
  return names;
}

using Names = std::vector<std::string>;

TEST(Derivative, MatchesTheStressDerivedByHand) {
  for (const char *direction : {"v2", "u1", "f2", "z6"})
    expectEqualForms(
        solid() + "let G = transpose(inv(F(d3)))\n",
        llvm::formatv("derivative(neo(F(d3)) * dx, d3, {0})", direction).str(),
        llvm::formatv("inner(mu * (F(d3) - G) + lambda * log(det(F(d3))) * G,"
                      "      grad({0})) / 32 * dx",
                      direction)
            .str());
}

TEST(Derivative, OfADerivativeMatchesDifferences) {
  for (const char *energy : {"svk", "neo", "mooney"})
    expectEqualForms(
        solid() + "def W_(d) = " + energy + "(F(d)) * dx\n" +
            "def R(step) = derivative(W_(d3 + step * f1), d3, v2)\n",
        "jacobian(W_(d3))", "(R(1e-4) - R(-1e-4)) / 2e-4", 1e-7);
}

TEST(Derivative, IsFiniteAndRightAtZero) {
  // The field and `f1` have the same values, so `s` is zero but does not fold.
  std::string zero = solid("tri", "affine") + R"(
      field c1 : V[dim]  param two = 2
      let r = c1 - f1  let s = r[0]
      def d(form) = derivative(form, c1, u1)
      def dd(energy) = d(derivative(energy, c1, v2))
      let mass = dot(u1, v2) * dx
      )";
  expectEqualForms(
      zero, "mass + d(select(s > 1e-8, sin(s) / s, 1 - s^2 / 6) * v * dx)",
      "mass");
  expectEqualForms(zero, "dd(select(s > 1e-8, sin(s) / s, 1 - s^2 / 6) * dx)",
                   "-u1[0] * v2[0] / 3 * dx");
  expectEqualForms(zero, "mass + d(norm(r) * dot(r, v2) * dx)", "mass");
  expectEqualForms(zero, "mass + d(norm(r)^0.3 * dot(r, v2) * dx)", "mass");
  expectEqualForms(zero, "dd((norm(r)^2 + norm(r)^3) / 2 * dx)", "mass");
  expectEqualForms(zero, "dd((s^two + (s - 1)^two + abs(s)^2) * dx)",
                   "6 * u1[0] * v2[0] * dx");
}

TEST(Derivative, KeepsGraphsSmall) {
  const std::pair<const char *, size_t> kBounds[] = {
      {"svk", 550}, {"neo", 450}, {"mooney", 800}};
  for (auto [energy, bound] : kBounds) {
    Program program = compile(solid("hex") + "operator a = jacobian(" + energy +
                              "(I + grad(d3)) * dx)");
    size_t size =
        program.graph.reachable(valuesOf(integralsOf(program).front())).size();
    EXPECT_LT(size, bound) << energy;
  }
}

TEST(Derivative, KeepsTheRuleOfTheEnergy) {
  const int kMostPoints[] = {1, 14, 45, 122};
  for (int degree = 1; degree <= 4; ++degree) {
    Program program = compile(solid("tet", "affine", "auto", degree) +
                              "operator energy = svk(F(d3)) * dx\n"
                              "operator tangent = jacobian(energy)");
    const Rule &rule = integralsOf(program, 0).front().rule;
    EXPECT_EQ(integralsOf(program, 1).front().rule, rule);
    EXPECT_LE(pointCount(rule), kMostPoints[degree - 1]);
  }
}

TEST(Action, PutsFieldsInPlaceOfInputs) {
  expectEqualForms(solid(), "action(flow, f1, g4)", "flow");
  Program program = compile(solid() + R"(
      def applied(a) = action(a, f1, g4)
      def twice(a) = 2 * applied(a)
      operator none = twice(flow)
      operator some = twice(flow) + p4 * q5 * dx
      operator back = action(adjoint(flow), f2, g4))");
  EXPECT_TRUE(program.operators[0].inputs.empty());
  EXPECT_EQ(namesOf(program, program.operators[0].outputs),
            (Names{"v2", "q5"}));
  EXPECT_EQ(namesOf(program, program.operators[1].inputs), Names{"p4"});
  EXPECT_TRUE(program.operators[2].inputs.empty());
  EXPECT_EQ(namesOf(program, program.operators[2].outputs),
            (Names{"u1", "p4"}));
}

TEST(Adjoint, SwapsInputsAndOutputs) {
  for (std::string a : {"flow", "interpolate(grad(p4) * x[0] + u1, W)"}) {
    expectEqualForms(solid(), "adjoint(" + a + ")", a);
    Program program =
        compile(solid() + "def T(b) = adjoint(b)  operator a = " + a +
                "\noperator once = T(a)  operator twice = T(T(a))");
    const std::vector<Operator> &ops = program.operators;
    EXPECT_EQ(ops[1].inputs, ops[0].outputs);
    EXPECT_EQ(ops[1].outputs, ops[0].inputs);
    EXPECT_EQ(ops[2].inputs, ops[0].inputs);
    for (const Term &term : integralsOf(program, 1).front().terms)
      EXPECT_TRUE(llvm::is_contained(ops[0].inputs, term.function));
  }
}

TEST(Matrix, AgreesWithTheAction) {
  for (std::string a : {"flow", "adjoint(flow)", "jacobian(neo(F(d3)) * dx)",
                        "dot(div(grad(u1)), grad(div(v2))) * dx"})
    expectEqualForms(solid(), "matrix(" + a + ")", a);
}

TEST(Matrix, OfAnEnergyIsSymmetricByFingerprints) {
  Program program =
      compile(solid() + "operator a = matrix(jacobian(mooney(F(d3)) * dx))");
  const Integral &integral = integralsOf(program).front();
  std::vector<uint64_t> prints =
      fingerprints(program.graph, valuesOf(integral));
  std::map<std::array<int, 4>, uint64_t> byIndex;
  for (auto [term, print] : llvm::zip_equal(integral.terms, prints))
    byIndex[{term.component, term.direction, term.trialComponent,
             term.trialDirection}] = print;
  ASSERT_EQ(byIndex.size(), 81U);
  for (auto [i, print] : byIndex)
    EXPECT_EQ(print, byIndex.at({i[2], i[3], i[0], i[1]}));
}

TEST(Diagonal, KeepsEachComponentWithItself) {
  expectEqualForms(
      solid("quad"), "diagonal(flow + div(u1) * div(v2) * dx)",
      "(dot(grad(u1) * d3, v2) + grad(u1)[0, 0] * grad(v2)[0, 0]"
      " + grad(u1)[1, 1] * grad(v2)[1, 1]) * dx + p4 * q5 * dx(gauss(3))");
}

TEST(Diagonal, NamesItsAction) {
  Program program = compile(solid() + R"(
      operator a = diagonal(flow)
      operator a_action = u * v * dx
      operator b = diagonal(a_action))");
  const std::vector<Operator> &ops = program.operators;
  ASSERT_EQ(ops.size(), 4U);
  EXPECT_EQ(ops[2].action, 1);
  EXPECT_EQ(ops[0].action, 3);
  EXPECT_TRUE(ops[3].hidden);
  EXPECT_EQ(ops[3].name, "a_action2");
  EXPECT_EQ(ops[3].inputs, ops[0].columns);
  EXPECT_TRUE(ops[0].inputs.empty());
}

TEST(Interpolation, SamplesAtNodesWithOneSharePerSpace) {
  Program program = compile(solid() + "operator a = interpolate(p4, V)"
                                      "operator b = interpolate(x, V)");
  EXPECT_EQ(integralsOf(program).front().rule,
            nodesRule(*program.blocks[0].elements[2]));
  EXPECT_EQ(std::ranges::count(program.functions, true, &Function::isShare), 1);
  EXPECT_EQ(program.functions[program.operators[1].outputs[0]].components, 3);
}

TEST(SecondDerivatives, AreExactOnCurvedCells) {
  for (llvm::StringRef shape : {"tri", "quad", "tet", "prism"})
    for (llvm::StringRef geometry : {"affine", "lagrange(2)"})
      expectEqualForms(
          header(shape, "lagrange(4)", geometry, "gauss(2)") +
              "field parabola : V  let H = grad(grad(parabola))",
          "(H[0, 0] + x[0] * H[0, 1] + x[1] * H[1, 0] + H[1, 1]) * v * dx",
          "(2 + 3 * x[0] + 3 * x[1]) * v * dx");
}

TEST(SecondDerivatives, FollowTheChainRuleAndHaveExactRules) {
  expectEqualForms(
      solid(), "div(grad(u * v)) * dx",
      "(div(grad(u)) * u + u * div(grad(u)) + 2 * norm(grad(u))^2) * dx");
  for (llvm::StringRef shape : {"seg", "tri", "quad", "tet", "prism"})
    expectEqualForms(header(shape, "modified(4)"),
                     "div(grad(u)) * div(grad(v)) * dx",
                     "div(grad(u))^2 * dx(gauss(6))");
}

} // namespace
} // namespace nekc
