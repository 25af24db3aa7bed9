// nekc's rule gauss(n) on MFEM's cells, and integrators that use it.

#ifndef NEKC_TEST_HOSTS_MFEM_RULES_H
#define NEKC_TEST_HOSTS_MFEM_RULES_H

#include <mfem.hpp>

#include <cmath>
#include <vector>

namespace rules {

struct Node {
  double x, weight;
};

/// On [0, 1], for the weight (1 - x)^alpha.
inline std::vector<Node> gaussJacobi(int n, double alpha) {
  std::vector<Node> nodes;
  for (int root = 0; root < n; ++root) {
    // Newton's method, with the earlier roots divided out.
    double z = -std::cos(M_PI * (root + 0.5) / n), slope = 0;
    for (int step = 0; step < 50; ++step) {
      double previous = 1, value = ((alpha + 2) * z + alpha) / 2;
      for (int k = 2; k <= n; ++k) {
        const double s = 2 * k + alpha;
        previous = ((s - 1) * (s * (s - 2) * z + alpha * alpha) * value -
                    2 * (k + alpha - 1) * (k - 1) * s * previous) /
                   (2 * k * (k + alpha) * (s - 2));
        std::swap(previous, value);
      }
      const double s = 2 * n + alpha;
      slope = n * ((alpha - s * z) * value + 2 * (n + alpha) * previous) /
              (s * (1 - z * z));
      double poles = 0;
      for (const Node &node : nodes)
        poles += 1 / (z - (2 * node.x - 1));
      z -= value / (slope - value * poles);
    }
    nodes.push_back({(z + 1) / 2, 1 / ((1 - z * z) * slope * slope)});
  }
  return nodes;
}

inline mfem::IntegrationRule gauss(mfem::Geometry::Type shape, int n) {
  using mfem::Geometry;
  const bool isTet = shape == Geometry::TETRAHEDRON;
  const bool collapsesInY =
      isTet || shape == Geometry::TRIANGLE || shape == Geometry::PRISM;
  const bool collapsesInZ = isTet || shape == Geometry::PYRAMID;
  const auto direction = [&](int d, double alpha) {
    return d < Geometry::Dimension[shape] ? gaussJacobi(n, alpha)
                                          : std::vector<Node>{{0, 1}};
  };
  const auto xs = direction(0, 0), ys = direction(1, collapsesInY ? 1 : 0);
  mfem::IntegrationRule rule;
  for (const Node &c : direction(2, collapsesInZ ? 2 : 0))
    for (const Node &b : ys)
      for (const Node &a : xs) {
        const double scale = collapsesInZ ? 1 - c.x : 1;
        mfem::IntegrationPoint point;
        point.Init(rule.Size());
        point.Set(a.x * (collapsesInY ? 1 - b.x : 1) * scale, b.x * scale, c.x,
                  a.weight * b.weight * c.weight);
        rule.Append(point);
      }
  return rule;
}

/// Takes gauss(P + 2) on each element.
template <typename Integrator>
class WithGauss : public Integrator {
public:
  using Integrator::Integrator;

  void AssembleElementMatrix(const mfem::FiniteElement &element,
                             mfem::ElementTransformation &map,
                             mfem::DenseMatrix &matrix) override {
    rule = gauss(element.GetGeomType(), element.GetOrder() + 2);
    this->SetIntRule(&rule);
    Integrator::AssembleElementMatrix(element, map, matrix);
  }

private:
  mfem::IntegrationRule rule;
};

} // namespace rules

#endif // NEKC_TEST_HOSTS_MFEM_RULES_H
