// Evaluates checked programs plainly, on one skewed element.

#include "OneElement.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>

#include <cmath>

namespace nekc {

Program compile(const std::string &source, SourceOptions options) {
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

Numbers coefficientsOf(const Function &function, int component,
                       const std::vector<Point> &positions) {
  char last = function.name.back();
  double phase = 3.0 * component + (llvm::isDigit(last) ? last - '0' : 0);
  Numbers values;
  for (auto [i, x] : llvm::enumerate(positions)) {
    double arbitrary =
        function.isShare ? 1 : std::cos(static_cast<double>(i * i) + phase);
    values.push_back(function.name == "parabola" ? x[0] * (x[0] + 3 * x[1])
                                                 : arbitrary);
  }
  return values;
}

} // namespace

double valueOf(const Program &program, const Operator &op) {
  const Block &block = program.blocks.front();
  auto map = [&](const Point &xi) {
    return Point{mapped(block, xi, 0), mapped(block, xi, 1),
                 mapped(block, xi, 2)};
  };
  return valueOf(program, op,
                 {{{0, {0, 1, 2, 3, 4, 5, 6, 7}, map, coefficientsOf}}});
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
