// Evaluates checked programs plainly, on one skewed element.

#include "OneElement.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>

namespace nekc {

Program compile(const std::string &source, FrontendOptions options) {
  llvm::SmallString<128> path;
  int descriptor = 0;
  EXPECT_FALSE(
      llvm::sys::fs::createTemporaryFile("frontend", "nek", descriptor, path));
  llvm::FileRemover remover(path);
  llvm::raw_fd_ostream(descriptor, /*shouldClose=*/true) << source;
  options.path = path.str();
  std::vector<std::string> dependencies;
  return readProgram(options, llvm::errs(), dependencies).value();
}

std::string header(llvm::StringRef shape, llvm::StringRef basis,
                   llvm::StringRef geometry, llvm::StringRef rule) {
  return llvm::formatv(
      "space V = {1}\n"
      "block cells {{ shape = {0} geometry = {2} quadrature = {3} }\n"
      "trial u : V  trial w : V[dim]  test v : V\n",
      shape, basis, geometry, rule);
}

namespace {

/// Skewed and mirrored, and curved unless the block is affine.
double mapped(const Block &block, const Point &xi, int component) {
  constexpr double kMatrix[3][3] = {
      {-1.1, 0.3, 0.2}, {0.1, 0.8, -0.3}, {0.25, 0.15, 0.7}};
  double x = 0.5;
  for (int j = 0; j < 3; ++j)
    x += kMatrix[component][j] * xi[j];
  return block.affine
             ? x
             : x + 0.05 * std::sin(xi[0] * xi[1] + 2 * xi[2] * xi[component] +
                                   component);
}

Numbers interpolant(const Element &element, const Numbers &coefficients,
                    const std::vector<Point> &points, int direction = kValue) {
  Table basis = tabulate(element, points, direction);
  Numbers values(points.size());
  for (int q = 0; q < basis.rows; ++q)
    for (int i = 0; i < basis.columns; ++i)
      values[q] += basis(q, i) * coefficients[i];
  return values;
}

Numbers coordinates(const Block &block, int component) {
  Numbers values;
  for (const Point &node : nodes(block.geometry))
    values.push_back(mapped(block, node, component));
  return values;
}

Numbers coefficientsOf(const Block &block, const Function &function,
                       int component) {
  const Element &element = *block.elements[function.space];
  Numbers values(dofCount(element));
  if (function.name == "parabola") {
    Numbers x =
        interpolant(block.geometry, coordinates(block, 0), nodes(element));
    Numbers y =
        interpolant(block.geometry, coordinates(block, 1), nodes(element));
    for (auto [i, value] : llvm::enumerate(values))
      value = x[i] * (x[i] + 3 * y[i]);
    return values;
  }
  char last = function.name.back();
  double phase = 3.0 * component + (llvm::isDigit(last) ? last - '0' : 0);
  for (auto [i, value] : llvm::enumerate(values))
    value = function.isShare ? 1 : std::cos(static_cast<double>(i * i) + phase);
  return values;
}

/// A leaf's values at the points.
Numbers sample(const Program &program, const Leaf &leaf, const Rule &rule) {
  const Block &block = program.blocks.front();
  std::vector<Point> points = referencePoints(rule);
  if (leaf.kind == Leaf::Kind::Weight)
    return pointWeights(rule);
  if (leaf.kind == Leaf::Kind::Vertex || leaf.kind == Leaf::Kind::Param)
    return Numbers(
        points.size(),
        leaf.kind == Leaf::Kind::Param
            ? program.params[leaf.index].defaults[leaf.component]
            : mapped(block, vertices(block.shape)[leaf.index], leaf.component));

  if (leaf.kind == Leaf::Kind::Coordinate)
    return interpolant(block.geometry, coordinates(block, leaf.component),
                       points, leaf.direction);
  const Function &function = program.functions[leaf.index];
  return interpolant(*block.elements[function.space],
                     coefficientsOf(block, function, leaf.component), points,
                     leaf.direction);
}

} // namespace

std::vector<algebra::Expr> valuesOf(const Integral &integral) {
  std::vector<algebra::Expr> values;
  values.reserve(integral.terms.size());
  for (const Term &term : integral.terms)
    values.push_back(term.value);
  return values;
}

double valueOf(const Program &program, const Operator &op) {
  double total = 0;
  for (const Integral &integral : op.parts.front().integrals) {
    std::map<Leaf, Numbers> samples;
    auto at = [&](const Leaf &leaf, int q) {
      auto [entry, isNew] = samples.try_emplace(leaf);
      if (isNew)
        entry->second = sample(program, leaf, integral.rule);
      return entry->second[q];
    };
    for (int q = 0; q < pointCount(integral.rule); ++q) {
      Numbers values =
          evaluate(program.graph, valuesOf(integral),
                   [&](unsigned id) { return at(program.leaves[id], q); });
      for (auto [term, value] : llvm::zip_equal(integral.terms, values)) {
        Leaf test = {Leaf::Kind::Function, term.function, term.component,
                     term.direction};
        Leaf trial = {Leaf::Kind::Function, term.trialFunction,
                      term.trialComponent, term.trialDirection};
        total += at(test, q) * value *
                 (op.kind == Operator::Kind::Form ? 1 : at(trial, q));
      }
    }
  }
  return total;
}

void expectEqualForms(const std::string &declarations, llvm::StringRef a,
                      llvm::StringRef b, double tolerance) {
  std::string source = llvm::formatv("{0} operator a_ = {1}\noperator b_ = {2}",
                                     declarations, a, b);
  SCOPED_TRACE(source);
  Program program = compile(source);
  double expected = valueOf(program, program.operators[1]);
  EXPECT_GT(std::abs(expected), 1e-6);
  EXPECT_NEAR(valueOf(program, program.operators[0]), expected,
              tolerance * std::abs(expected));
}

const std::vector<Integral> &integralsOf(const Program &program, int op) {
  return program.operators[op].parts.front().integrals;
}

} // namespace nekc
