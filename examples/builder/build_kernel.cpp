// Builds the element-local operator (v, exp(u)) by calls, and runs it.

#include "builder/IRGenerator.h"

#include <cmath>
#include <cstdio>
#include <numeric>

using namespace nekc;

static ir::Kernel buildReaction(const Element &element, const Rule &rule) {
  ir::IRGenerator generator(element.shape);
  ir::Block dofs = generator.input(element);
  ir::Block jac = generator.inputPerElement();

  ir::Scalar u = generator.at(generator.evaluate(dofs, rule));
  ir::Scalar dx = generator.at(jac) * generator.weight(rule);
  ir::Block integrand = generator.pointwise(rule, exp(u) * dx);
  generator.output(generator.integrate(integrand, element));
  return generator.compile();
}

int main() try {
  const Element element = {Shape::Hex, Family::Lagrange, {4, 4, 4}};
  const Rule rule = {Shape::Hex, PointFamily::Gauss, {6, 6, 6}};
  const ir::Kernel kernel = buildReaction(element, rule);

  // The unit cube in slabs along x, on which u = x.
  constexpr int kElements = 10;
  std::vector<double> u;
  for (int e = 0; e < kElements; ++e)
    for (const Point &node : nodes(element))
      u.push_back((e + ((1 + node[0]) / 2)) / kElements);
  std::vector<double> jac(kElements, 1.0 / (8 * kElements)), y(u.size());

  const ir::Kernel::Function function = kernel.function();
  const double *inputs[] = {u.data(), jac.data()};
  double *outputs[] = {y.data()};
  function(inputs, outputs, kElements);

  // The test functions add up to 1.
  std::printf("integral of exp(x): %.12f\n", std::reduce(y.begin(), y.end()));
  std::printf("e - 1:              %.12f\n", std::expm1(1.0));
} catch (const ir::Error &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
