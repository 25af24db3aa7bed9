// What checked programs mean, by evaluating them plainly on one element.

#include "OneElement.h"

#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace nekc {
namespace {

TEST(Cells, FunctionsOfConstants) {
  const std::pair<const char *, Numbers> kCases[] = {
      {"[-2^2, 2^3^2, 2^-1, 1/2, 8/4/2, 1-2-3, +.5e1]",
       {-4, 512, 0.5, 0.5, 1, -4, 5}},
      {"A * [1, -1]", {-1, -2}},
      {"[1, -1] * A", {-2, -3}},
      {"A * transpose(A)", {5, 13, 13, 34}},
      {"dot([[1, 2, 3], [4, 5, 6]], [[1, 0], [0, 1], [2, 2]])", {7, 8, 16, 17}},
      {"[inner(A, A), tr(A), det(A), norm([3, 4]), norm(-2)]",
       {39, 6, -1, 5, 2}},
      {"outer([1, 2], [3, 4, 5])", {3, 4, 5, 6, 8, 10}},
      {"cross([1, 2, 3], [4, 5, 7])", {-1, 5, -3}},
      {"cross([1, 2], [3, 5])", {-1}},
      {"[sym(A), skew(A), dev(A)]",
       {1, 2.5, 2.5, 5, 0, -0.5, 0.5, 0, -2, 2, 3, 2}},
      {"inv(A)", {-5, 2, 3, -1}},
      {"inv([[1, 2, 3], [0, 1, 4], [5, 6, 0]])",
       {-24, 18, 5, 20, -15, -4, -5, 4, 1}},
      {"det([[1, 0, 2, -1], [3, 0, 0, 5], [2, 1, 4, -3], [1, 0, 5, 0]])", {30}},
      {"[A[1], A[0]][0] + [A[0, 1], A[1][0]]", {5, 8}},
      {"[min(3, 1, 2), max(1, 2), sign(-3), sign(0), floor(-1.5), ceil(1.5)]",
       {1, 2, -1, 0, -2, 2}},
      {"[atan2(1, 0), pow(2, 0.5), log2(8), cbrt(-8), pi]",
       {std::numbers::pi / 2, std::numbers::sqrt2, 3, -2, std::numbers::pi}},
      {"[select(2 > 1 and not 1 >= 2, 1, 0), select(1 != 1 or 2 <= 1, 1, 0)]",
       {1, 0}},
      {"select(dim > 2 and x[2] > 0, x[2], I)", {1, 0, 0, 1}},
      {"[select(tri == tri, 1, 0), select(tri != tri, 1, 0)]", {1, 0}},
  };
  for (const auto &[text, expected] : kCases) {
    SCOPED_TRACE(text);
    Numbers found = compile(header("tri") + "const A = [[1, 2], [3, 5]]" +
                            "operator o = v * dx  param p = " + text)
                        .params.front()
                        .defaults;
    ASSERT_EQ(found.size(), expected.size());
    for (size_t i = 0; i < found.size(); ++i)
      EXPECT_NEAR(found[i], expected[i], 1e-14);
  }
}

TEST(Cells, DerivativesFollowTheChainRule) {
  std::string solid = header("prism", "lagrange(2)", "lagrange(2)", "gauss(3)");
  expectEqualForms(solid, "grad(sin(u) * x[1])[1] * v * dx",
                   "(cos(u) * grad(u)[1] * x[1] + sin(u)) * v * dx");
  expectEqualForms(
      solid, "div(outer(w, x) * v)[2] * dx",
      "(dot(grad(w[2]), x) * v + w[2] * (3 * v + dot(x, grad(v)))) * dx");
  expectEqualForms(solid, "grad(w)[0, 2] * dx", "grad(w[0])[2] * dx");
  expectEqualForms(
      solid, "dot(curl(w), x) * dx",
      "dot([grad(w[2])[1] - grad(w[1])[2], grad(w[0])[2] - grad(w[2])[0],"
      "     grad(w[1])[0] - grad(w[0])[1]], x) * dx");
  expectEqualForms(solid, "div(grad(x[0]^3 * x[2])) * dx",
                   "6 * x[0] * x[2] * dx");
  expectEqualForms(header("quad"),
                   "(curl(w) + 2 * curl(u)[0] + 3 * curl(u)[1]) * dx",
                   "(grad(w[1] - 3 * u)[0] - grad(w[0] - 2 * u)[1]) * dx");
}

TEST(Cells, SplittingByTestFunctionKeepsTheValue) {
  expectEqualForms(
      header("tet", "modified(3)", "lagrange(2)", "gauss(3)") +
          "test z : V[dim]  param k = 3\n"
          "def f(v, z) = inner(grad(w) * grad(w), sym(grad(z)))"
          "  + select(u > 0, dot(w, grad(v)), -v / k) + u * z[1]\n",
      "k * (f(v, z) * dx) - u * v * dx / 2", "(k * f(u, w) - u^2 / 2) * dx");
}

TEST(Cells, MirroredCellsHavePositiveSize) {
  Program program =
      compile(header("tri") + "operator area = 1 * dx  operator ha = h * dx");
  double area = 2 * (1.1 * 0.8 + 0.3 * 0.1);
  EXPECT_NEAR(valueOf(program, program.operators[0]), area, 1e-14);
  EXPECT_NEAR(valueOf(program, program.operators[1]),
              area * std::hypot(2.8, 1.4), 1e-14);
}

TEST(Cells, AutomaticRulesAreExact) {
  for (llvm::StringRef shape :
       {"seg", "quad", "tri", "hex", "tet", "prism", "pyr"})
    for (llvm::StringRef basis :
         {"lagrange(1)", "lagrange(3)", "modified(3)", "modified(1, 2, 3)",
          "orthogonal(2)", "orthogonal(1, 3, 3)"}) {
      auto expectExact = [&](llvm::StringRef geometry, const std::string &f) {
        expectEqualForms(header(shape, basis, geometry), f + " * dx",
                         f + " * dx(gauss(8))");
      };
      expectExact("affine", "u * v");
      expectExact("affine", "dot(grad(u), grad(v))");
      expectExact("affine", "x[0] * grad(u)[0] * v");
      expectExact("lagrange(1)", "(1 + u) * v");
      expectExact("lagrange(2)", "(1 + u)");
      expectExact("lagrange(2)", "(1 + grad(u)[0])");
    }
}

TEST(Cells, AutomaticRulesHaveNoSparePoints) {
  const std::pair<std::string, Triple> kCases[] = {
      {header("hex", "lagrange(2, 3, 4)") + "operator a = u * v", {3, 4, 5}},
      {header("hex") + "operator a = dot(grad(u), grad(v))", {3, 3, 3}},
      {header("tet", "modified(8)") + "operator a = dot(grad(u), grad(v))",
       {8, 8, 8}},
      {header("seg") + "operator a = dot(grad(u), grad(v))", {2, 0, 0}},
      {header("prism") + "operator a = grad(u)[0]^2", {3, 3, 3}},
      {header("pyr") + "operator a = dot(grad(u), grad(v))", {3, 3, 2}},
      {header("hex", "lagrange(4)", "lagrange(1)") +
           "operator a = dot(grad(u), grad(v))",
       {6, 6, 6}},
      {header("pyr", "lagrange(2)", "lagrange(1)") + "operator a = u * v",
       {3, 3, 3}},
      {header("quad") + "param k  operator a = u * v * sin(k) / h", {3, 3, 0}},
      {header("quad") + "operator a = exp(sin(u^5)) * v", {4, 4, 0}},
      {header("seg") + "operator a = u^40", {41, 0, 0}},
  };
  for (const auto &[source, counts] : kCases)
    EXPECT_EQ(integralsOf(compile(source + " * dx")).front().rule.counts,
              counts)
        << source;
}

TEST(Cells, IntegralsWithOneRuleAreMerged) {
  std::string quad = header("quad");
  std::string form =
      "dot(grad(u), grad(v)) * dx(degree(4)) + u * v * dx(degree(5))";
  EXPECT_EQ(integralsOf(compile(quad + "operator a = " + form)).size(), 1U);
  expectEqualForms(quad, form, "(dot(grad(u), grad(u)) + u^2) * dx");
  EXPECT_EQ(
      integralsOf(compile(quad + "operator a = u * v * dx + v * dx")).size(),
      2U);
}

TEST(Cells, InputsAreThoseOfTheText) {
  Program program = compile(header("tri") + R"(
      field k : element  param unused  param b
      def first(a, u) = a
      operator zero = 0 * w[0] * u * v * dx
      operator dropped = first(k, w) * select(dim == 3, u, b) * v * dx
      operator constant = dot(grad(k), w) * dx)");
  for (int op : {0, 1}) {
    EXPECT_EQ(program.operators[op].inputs, (std::vector{0, 1}));
    EXPECT_EQ(program.operators[op].outputs, std::vector{2});
  }
  EXPECT_TRUE(integralsOf(program, 0).empty());
  EXPECT_TRUE(integralsOf(program, 2).empty());
  EXPECT_EQ(program.operators[2].inputs, std::vector{1});
  EXPECT_TRUE(program.operators[2].isNumber);
  EXPECT_EQ(program.params[1].name, "b");
}

TEST(Cells, BlocksHaveTheirOwnConsts) {
  SourceOptions options;
  options.defines = {"P=9", "P=2"};
  options.only = {"sum", "part"};
  Program program = compile(R"(
      const P = 1  const Q = P + 1
      space V = modified(Q)  space W = lagrange(1, 2)
      block a { shape = quad  geometry = affine  layout = interleaved(4) }
      block b { shape = tri  geometry = lagrange(1)  quadrature = gll(Q); const P = P + 3 }
      trial u : V  trial t : W  test v : V
      operator part on a = t * v * dx
      operator hidden on b = u * v * dx
      operator broken = nonsense * ds
      operator sum = hidden + v * dx)",
                            options);
  const Block &a = program.blocks[0];
  const Block &b = program.blocks[1];
  EXPECT_EQ(a.elements[2]->degrees, (Triple{3, 3, 0}));
  EXPECT_EQ(b.elements[2]->degrees, (Triple{6, 6, 0}));
  EXPECT_EQ(b.elements[kPointsSpace]->degrees, (Triple{5, 5, 0}));
  EXPECT_FALSE(a.rule || a.elements[kPointsSpace] || b.elements[3]);
  EXPECT_EQ(a.interleave, 4);
  for (algebra::Expr expr : program.graph.reachable(b.jacobianDeterminant))
    if (program.graph[expr].op == algebra::Op::Leaf)
      EXPECT_EQ(program.leaves[program.graph[expr].leaf].kind,
                Leaf::Kind::Vertex);

  ASSERT_EQ(program.operators.size(), 2U);
  EXPECT_EQ(program.operators[0].parts.size(), 1U);
  const Operator &sum = program.operators[1];
  EXPECT_EQ(sum.inputs, std::vector{0});
  EXPECT_EQ(sum.parts[0].integrals[0].rule.family, PointFamily::Gauss);
  EXPECT_EQ(sum.parts[1].integrals[0].rule, b.rule);
}

TEST(Cells, InterpolationWritesPointsWithoutWeights) {
  Program program =
      compile(header("pyr", "modified(2)", "affine", "nektar(V)") +
              "operator a = interpolate([0, u], points)"
              "operator b = u * v * dx(gll(4, 4, 4))");
  const Function &output = program.functions[program.operators[0].outputs[0]];
  EXPECT_EQ(output.space, kPointsSpace);
  EXPECT_EQ(output.components, 2);
  const Integral &integral = integralsOf(program).front();
  ASSERT_EQ(integral.terms.size(), 1U);
  EXPECT_EQ(integral.terms[0].component, 1);
  EXPECT_EQ(program.graph[integral.terms[0].value].op, algebra::Op::Leaf);
  EXPECT_TRUE(integral.collocated);
  EXPECT_FALSE(integralsOf(program, 1).front().collocated);
}

TEST(Cells, LongInputsAreFine) {
  std::string sum = "u";
  std::string lets = "let a0 = u\n";
  for (int i = 1; i <= 10000; ++i)
    sum += llvm::formatv(" + {0} * u", i);
  sum += " + 0." + std::string(1'000'000, '9') + " * u";
  for (int i = 1; i <= 4000; ++i)
    lets += llvm::formatv("let a{0} = a{1} + u\n", i, i - 1);
  expectEqualForms(header("seg"), "(" + sum + ") * v * dx",
                   "50005002 * u * v * dx");
  expectEqualForms(header("seg") + lets, "a4000 * v * dx", "4001 * u * v * dx");
}

} // namespace
} // namespace nekc
