// What integrals over faces mean, and what their elements exchange.

#include "OneElement.h"
#include "TwoElements.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

#include <gtest/gtest.h>

#include <cmath>

namespace nekc {
namespace {

namespace json = llvm::json;
using Stage = Operator::Part::Stage;

std::string readData(const llvm::Twine &name) {
  return llvm::MemoryBuffer::getFile(NEKC_TEST_DATA "/" + name)
      .get()
      ->getBuffer()
      .str();
}

template <typename T>
T parsed(const json::Value &value) {
  T result = {};
  json::Path::Root root;
  EXPECT_TRUE(fromJSON(value, result, root));
  return result;
}

//===----------------------------------------------------------------------===//
// FFCx
//===----------------------------------------------------------------------===//

double polynomial(const json::Value &terms, const Point &x) {
  double sum = 0;
  for (const json::Value &term : *terms.getAsArray()) {
    auto product = parsed<double>((*term.getAsArray())[0]);
    for (auto [d, power] :
         llvm::enumerate(parsed<Numbers>((*term.getAsArray())[1])))
      product *= std::pow(x[d], power);
    sum += product;
  }
  return sum;
}

Mesh meshOf(const json::Object &reference, Shape shape) {
  auto positions = parsed<std::vector<Numbers>>(*reference.get("vertices"));
  std::vector<std::vector<int>> cells = {{0, 1, 2, 3, 4, 5, 6, 7}};
  cells[0].resize(vertices(shape).size());
  std::vector<std::string> suffixes = {""};
  if (const json::Value *given = reference.get("cells")) {
    cells = parsed<decltype(cells)>(*given);
    suffixes = {"_plus", "_minus"};
  }
  Mesh mesh;
  for (auto [numbers, suffix] : llvm::zip_equal(cells, suffixes)) {
    std::vector<Point> corners;
    for (int number : numbers)
      llvm::copy(positions[number], corners.emplace_back().begin());
    auto coefficients = [&reference, suffix](const Function &function, int,
                                             const std::vector<Point> &nodes) {
      const json::Array &components =
          *reference.getObject("functions")->getArray(function.name + suffix);
      Numbers values(nodes.size());
      for (auto [value, x] : llvm::zip_equal(values, nodes))
        value = polynomial(components.front(), x);
      return values;
    };
    mesh.cells.push_back({0, numbers, affineMap(shape, corners), coefficients});
  }
  for (const auto &[name, value] : *reference.getObject("params"))
    mesh.params[name.str()] = value.getAsArray()
                                  ? parsed<Numbers>(value)
                                  : Numbers{parsed<double>(value)};
  return mesh;
}

TEST(Faces, MatchFfcx) {
  for (std::string name : {"robin", "sipg_face", "upwind_face"}) {
    json::Value cases =
        llvm::cantFail(json::parse(readData("ffcx/" + name + ".json")));
    for (auto [index, entry] : llvm::enumerate(*cases.getAsArray())) {
      const json::Object &reference = *entry.getAsObject();
      auto shape = parsed<std::string>(*reference.get("shape"));
      SourceOptions options;
      options.defines = {
          "SHAPE=" + shape,
          "P=" + std::to_string(parsed<int>(*reference.get("order")))};
      options.only = {name};
      Program program = compile(readData("forms/faces.nek"), options);
      auto expected = parsed<double>(*reference.get("value"));
      EXPECT_NEAR(valueOf(program, program.operators.front(),
                          meshOf(reference, program.blocks.front().shape)),
                  expected, 1e-10 * std::abs(expected))
          << name << " " << index;
    }
  }
}

//===----------------------------------------------------------------------===//
// Two blocks
//===----------------------------------------------------------------------===//

/// Every function is `sample(seed)`, with a seed from its name, its component
/// and its element. The quadratic term is only there on affine cells.
double sample(double seed, const Point &x, int dim, bool isCurved) {
  return 2 + std::sin(seed) * x[0] + std::cos(seed) * x[dim - 1] / 2 +
         (isCurved ? 0 : seed / 32 * x[0] * x[dim - 1]);
}

std::string twoBlocks(Shape first, Shape second, bool isCurved,
                      int firstDegree = 2, int secondDegree = 3) {
  return llvm::formatv(R"(
      const P = {3}  const C = (P + 1)^2  space V = lagrange(P)
      block first {{ shape = {0}  geometry = {2} }
      block second {{ shape = {1}  geometry = {2}  const P = {4} }
      trial u : V  field k : V  test v : V  field f : V
      param sigma = 1.7  param other_h = 0
      let a = select(dim == 1, [0.6], select(dim == 2, [0.6, -0.3], [0.6, -0.3, 0.8]))
      def sample(seed) = 2 + sin(seed) * x[0] + cos(seed) * x[dim - 1] / 2
                       + {5} * seed / 32 * x[0] * x[dim - 1]
      )",
                       name(first), name(second),
                       isCurved ? "lagrange(2)" : "affine", firstDegree,
                       secondDegree, isCurved ? 0 : 1);
}

/// `u` and `f` have seed 1, `k` 2 and `v` 3; on the second element, 3 more.
Mesh filled(Mesh mesh, const Program &program) {
  bool isCurved = !program.blocks.front().affine;
  if (isCurved)
    bend(mesh);
  for (MeshCell &cell : mesh.cells)
    cell.coefficients = [isCurved, dim = program.dim,
                         block = cell.block](const Function &function, int,
                                             const std::vector<Point> &nodes) {
      const std::map<std::string, int> kSeeds = {
          {"u", 1}, {"f", 1}, {"k", 2}, {"v", 3}};
      Numbers values(nodes.size());
      for (auto [value, x] : llvm::zip_equal(values, nodes))
        value = sample(kSeeds.at(function.name) + 3 * block, x, dim, isCurved);
      return values;
    };
  double longest = 0;
  for (const Point &from : vertices(program.blocks[1].shape))
    for (const Point &to : vertices(program.blocks[1].shape)) {
      double square = 0;
      for (int d : llvm::seq(program.dim))
        square +=
            std::pow(mesh.cells[1].map(from)[d] - mesh.cells[1].map(to)[d], 2);
      longest = std::max(longest, std::sqrt(square));
    }
  mesh.params["other_h"] = {longest};
  return mesh;
}

/// `flux` is written in each side's values. It is integrated over the interior
/// face, and as a function of x over the first element's boundary.
Program withFlux(const std::string &blocks, llvm::StringRef flux,
                 llvm::StringRef rule, llvm::StringRef exactRule) {
  return compile(blocks + llvm::formatv(R"(
      def flux(up, um, kp, km, vp, vm, hp, hm, cp, cm, n) = {0}
      operator inner = flux(plus(u), minus(u), plus(k), minus(k), plus(v),
          minus(v), plus(h), minus(h), plus(C), minus((P + 1)^2), plus(n)) * dS({1})
      operator outer = flux(sample(1), sample(4), sample(2), sample(5), sample(3),
          sample(6), h, other_h, C, 16, n) * ds(shared, {2}))",
                                        flux, rule, exactRule)
                              .str());
}

void expectSameFromOutside(const Program &program, const Mesh &glued) {
  Mesh mesh = filled(glued, program);
  double inner = valueOf(program, program.operators[0], mesh);
  mesh.cells.pop_back();
  double outer = valueOf(program, program.operators[1], mesh);
  EXPECT_GT(std::abs(outer), 1e-4);
  EXPECT_NEAR(inner, outer, 1e-10 * std::max(std::abs(outer), 1.0));
}

TEST(Faces, TakeTheFinerRuleBetweenAnyTwoShapes) {
  const std::vector<Shape> kByDimension[] = {
      {Shape::Seg},
      {Shape::Tri, Shape::Quad},
      {Shape::Tet, Shape::Hex, Shape::Prism, Shape::Pyr}};
  for (const std::vector<Shape> &shapes : kByDimension)
    for (Shape first : shapes)
      for (Shape second : shapes) {
        SCOPED_TRACE(llvm::formatv("{0} {1}", name(first), name(second)).str());
        Program program =
            withFlux(twoBlocks(first, second, /*isCurved=*/false),
                     "cm / hm * (up - 2 * um) * vm + dot(grad(um), n) * vp",
                     "auto", "degree(6)");
        for (size_t vertexCount : {1, 2, 3, 4})
          for (const Mesh &mesh : gluings(first, second, vertexCount))
            expectSameFromOutside(program, mesh);
      }
}

TEST(Faces, ComputeEveryFluxFromItsTraces) {
  const char *const kFluxes[] = {
      "max(cp / hp, cm / hm) * (up - um) * (vp - vm)"
      " - dot(kp * grad(up) + km * grad(um), n) * (vp - vm) / 2"
      " - dot(kp * grad(vp) + km * grad(vm), n) * (up - um) / 2",
      "dot((km * grad(up) + kp * grad(um)) / (kp + km), n) * (vp - vm)",
      "(max(dot(a, n), 0) * up + min(dot(a, n), 0) * um) * (vp - vm)",
      "select(dot(a + x, n) > 0, up, um) * (vp - 3 * vm)",
      "(dot(a, n) * (up^2 + um^2) / 4"
      " + max(abs(up * n[0]), abs(um * n[0])) * (up - um)) * (vp - vm)",
      "select(up > 2 and km < 2.5, exp(um), up + km) * vm + dot(grad(km), n) * "
      "vp",
      "(sigma * up + dot(grad(up) - grad(um), n) + 3 * um) * dot(grad(vm), a)",
      "(um + div(grad(up)) + grad(grad(um))[0, dim - 1]) * (vp + "
      "grad(grad(vm))[dim - 1, 0])",
  };
  const std::tuple<Shape, Shape, size_t> kPairs[] = {
      {Shape::Quad, Shape::Tri, 2}, {Shape::Tet, Shape::Prism, 3}};
  for (auto [index, flux] : llvm::enumerate(kFluxes))
    for (auto [first, second, vertexCount] : kPairs)
      for (bool isCurved : {false, true}) {
        SCOPED_TRACE(flux);
        std::vector<Mesh> meshes = gluings(first, second, vertexCount);
        expectSameFromOutside(withFlux(twoBlocks(first, second, isCurved), flux,
                                       "gauss(2)", "gauss(2)"),
                              meshes[index % meshes.size()]);
      }
}

TEST(Faces, ComputeAFluxWithManyUsesInOneSum) {
  std::string sum = "up";
  for (int power : llvm::seq(1, 24))
    sum += llvm::formatv(
        "+ (hp / (hp + hm))^{0} * (dot(grad(um), n) - {0} * up)", power);
  expectSameFromOutside(
      withFlux(twoBlocks(Shape::Tri, Shape::Quad, /*isCurved=*/false),
               "(" + sum + ") * (vp - vm)", "auto", "degree(6)"),
      gluings(Shape::Tri, Shape::Quad, 2).front());
}

/// Of each operator, on a curved quad beside a triangle.
Numbers valuesOnPair(const std::string &operators, int firstDegree = 2,
                     int secondDegree = 3) {
  Program program =
      compile(twoBlocks(Shape::Quad, Shape::Tri, /*isCurved=*/true, firstDegree,
                        secondDegree) +
              operators);
  Mesh mesh = filled(gluings(Shape::Quad, Shape::Tri, 2).back(), program);
  Numbers values;
  for (const Operator &op : program.operators)
    if (!op.hidden)
      values.push_back(valueOf(program, op, mesh));
  return values;
}

void expectEqualOnPair(llvm::StringRef a, llvm::StringRef b,
                       int firstDegree = 2, int secondDegree = 3) {
  Numbers values = valuesOnPair(
      llvm::formatv("operator one = {0}  operator two = {1}", a, b),
      firstDegree, secondDegree);
  EXPECT_GT(std::abs(values[1]), 1e-4) << b.str();
  EXPECT_NEAR(values[0], values[1], 1e-11 * std::abs(values[1])) << a.str();
}

TEST(Faces, GoThroughDerivedOperators) {
  std::string linear =
      "minus(k * h) * dot(avg(grad(u)), plus(n)) * jump(v) * dS"
      " + u * dot(grad(v), n) * ds";
  expectEqualOnPair("adjoint(" + linear + ")", linear);
  expectEqualOnPair("action(" + linear + ", f)", linear);
  expectEqualOnPair(
      "derivative(derivative(jump(f)^3 * dS(gauss(3)), f, v), f, u)",
      "6 * jump(f) * jump(u) * jump(v) * dS(gauss(3))");
  expectEqualOnPair("diagonal(avg(k / h) * jump(u) * jump(v) * dS)",
                    "2 * avg(k / h) * avg(u * v) * dS");
  expectEqualOnPair("plus(u) * minus(k) * minus(sample(3)) * dS",
                    "minus(k) * plus(u) * plus(v) * dS");
}

TEST(Faces, GiveEachSideItsOwnNumbers) {
  expectEqualOnPair("(minus(C) + avg(select(P > 2, 1, 5))) * jump(v) * dS",
                    "19 * jump(v) * dS");
  expectEqualOnPair("select(plus(P) < minus(P), 2, 7) * minus(v) * dS",
                    "2 * minus(v) * dS");
  // A gradient is zero on the one side only.
  expectEqualOnPair("jump(grad(u))[0] * plus(v) * dS(gauss(3))",
                    "-sin(4) * plus(v) * dS(gauss(3))", 0, 2);
}

TEST(Faces, NeedBothSidesInTheOperator) {
  Numbers values = valuesOnPair(R"(
      let term = jump(u) * jump(v) * dS
      operator part on first = P * term
      operator all = term
      operator both = part + term)");
  EXPECT_EQ(values[0], 0);
  EXPECT_NE(values[1], 0);
  EXPECT_DOUBLE_EQ(values[2], values[1]);
}

TEST(Faces, TakeXFromThePlusSideOfAPeriodicPair) {
  Program program = compile(twoBlocks(Shape::Seg, Shape::Seg, false) +
                            "operator bare = x[0] * dS");
  Mesh mesh = {{{0, {0, 1}, affineMap(Shape::Seg, {{1}, {2}}), {}},
                {1, {1, 0}, affineMap(Shape::Seg, {{2}, {7}}), {}}}};
  EXPECT_DOUBLE_EQ(valueOf(program, program.operators[0], mesh), 1 + 2);
}

//===----------------------------------------------------------------------===//
// One element
//===----------------------------------------------------------------------===//

TEST(Boundaries, KeepAConstantStateOnCurvedCells) {
  for (const char *shape : {"seg", "tri", "quad", "tet", "hex", "prism", "pyr"})
    for (const char *geometry : {"affine", "lagrange(1)", "lagrange(2)"})
      expectEqualForms(header(shape, "lagrange(2)", geometry),
                       "v * n[dim - 1] * ds", "grad(v)[dim - 1] * dx");
}

TEST(Boundaries, HaveElementMatrices) {
  const char *robin = "(u + dot(grad(u), n)) * v * ds(gll(3))";
  expectEqualForms(header("prism", "modified(2)", "lagrange(2)"),
                   llvm::formatv("matrix({0})", robin).str(), robin);
}

TEST(InverseMass, DividesOutAConstantVolume) {
  for (const char *geometry : {"affine", "lagrange(2)"}) {
    Program program = compile(header("tri", "lagrange(2)", geometry) + R"(
        operator a = u * v * dx + u * v * ds
        operator solved = inverse_mass(a)
        operator back = adjoint(solved)
        operator volume = 1 * dx)");
    const std::vector<Operator> &ops = program.operators;
    bool isAffine = program.blocks.front().affine;
    // The reference triangle has area 2.
    double scale = isAffine ? valueOf(program, ops[3]) / 2 : 1;
    EXPECT_NEAR(scale * valueOf(program, ops[1]), valueOf(program, ops[0]),
                1e-12);
    EXPECT_NEAR(valueOf(program, ops[2]), valueOf(program, ops[0]), 1e-12);
    EXPECT_EQ(ops[2].inverseMass, Operator::InverseMass::Inputs);
    for (const Operator::Part &part : ops[1].parts) {
      EXPECT_EQ(part.masses.at(0).rule, integralsOf(program).front().rule);
      EXPECT_EQ(program.graph.asConstant(part.masses[0].volume) == 1, isAffine);
    }
  }
}

//===----------------------------------------------------------------------===//
// Exchanges
//===----------------------------------------------------------------------===//

/// The values exchanged: moving, fixed at each point, and fixed for each face.
std::array<int, 3> exchanged(const std::string &form) {
  Program program = compile(header("hex") + R"(
      test z : V[dim]  trial e : V  test q : V  field k : V  param sigma
      let m = plus(n)
      def sipg(penalty, c) = (penalty * jump(u) * jump(v)
          - dot(avg(c * grad(u)), m) * jump(v) - dot(avg(c * grad(v)), m) * jump(u)) * dS
      let p = 0.4 * (e - dot(w, w) / u / 2)
      let speed = abs(dot(w, n)) / u + sqrt(1.4 * p / u)
      def rusanov(state, flux) = dot(avg(flux), m)
          + max(plus(speed), minus(speed)) / 2 * jump(state)
      operator a = )" + form);
  std::array<int, 3> counts = {};
  for (const Exchange &exchange : program.exchanges) {
    int fixed = pointCount(exchange.rule) == 1 ? 2 : 1;
    counts[exchange.isFixed ? fixed : 0] += exchange.components;
  }
  // The last stage evaluates no input, and each flux here is symmetric.
  const Operator &op = program.operators.front();
  EXPECT_EQ(op.parts.back().stage, Stage::Output);
  for (const Integral &integral : op.parts.back().integrals)
    for (algebra::Expr expr : program.graph.reachable(valuesOf(integral))) {
      const algebra::Node &node = program.graph[expr];
      auto leafOf = [&](algebra::Expr e) -> Leaf {
        return program.graph[e].op == algebra::Op::Leaf
                   ? program.leaves[program.graph[e].leaf]
                   : Leaf();
      };
      EXPECT_FALSE(leafOf(expr).kind == Leaf::Kind::Function &&
                   llvm::is_contained(op.inputs, leafOf(expr).index));
      EXPECT_FALSE(node.op == algebra::Op::Less &&
                   leafOf(node.operands[1]).kind == Leaf::Kind::Side)
          << form;
    }
  return counts;
}

TEST(Exchanges, AreFew) {
  const std::pair<const char *, std::array<int, 3>> kCases[] = {
      {"sipg(sigma, 1)", {2, 0, 0}},
      {"sipg(9 * avg(1 / h), 1)", {2, 0, 1}},
      {"sipg(max(plus(k / h), minus(k / h)), k)", {2, 1, 0}},
      {"(jump(v) * (dot(2 * avg(w), m) + jump(u))"
       " + dot(jump(z), m) * (2 * avg(u) + dot(jump(w), m))) / 2 * dS",
       {1, 0, 0}},
      {"(max(m[0], 0) * plus(u) + min(m[0], 0) * minus(u)) * jump(v) * dS",
       {1, 0, 0}},
      {"(rusanov(u, w) * jump(v) + rusanov(e, (e + p) * w / u) * jump(q)"
       " + dot(rusanov(w, outer(w, w) / u + p * I), jump(z))) * dS",
       {5, 0, 0}},
      {"jump(u) * jump(v) * dS + jump(u) * jump(q) * dS", {1, 0, 0}},
  };
  for (const auto &[form, counts] : kCases)
    EXPECT_EQ(exchanged(form), counts) << form;
}

TEST(Exchanges, WithAFinerBlockHaveTheirOwnParts) {
  Program program = compile(readData("forms/wave.nek"));
  const Operator &op = program.operators.front();
  std::vector<std::string> names;
  names.reserve(op.parts.size());
  for (const Operator::Part &part : op.parts)
    names.push_back(program.nameOf(op, part));
  EXPECT_EQ(llvm::join(names, " "),
            "rhs_tets_traces rhs_prisms_traces rhs_tets_traces2 rhs_tets "
            "rhs_prisms rhs_tets_ds_wall rhs_prisms_ds_wall rhs_tets_dS2");
}

} // namespace
} // namespace nekc
