// The value of a form on a few cells, from the dense evaluation of `nekc
// check`.

#ifndef NEKC_TEST_FORMS_INTERPRETER_H
#define NEKC_TEST_FORMS_INTERPRETER_H

#include "program/Program.h"

#include <functional>
#include <set>

namespace nekc {

using Numbers = std::vector<double>;

struct MeshCell {
  int block = 0;
  /// Global numbers, in lattice order.
  std::vector<int> vertices;
  /// From xi to x. The block's geometry interpolates it.
  std::function<Point(const Point &)> map;
  /// Of a component of a function, given its nodes' x if it has nodes.
  std::function<Numbers(const Function &, int, const std::vector<Point> &)>
      coefficients;
};

struct Mesh {
  /// By block, in blocks with the elementwise layout.
  std::vector<MeshCell> cells;
  /// In place of the defaults.
  std::map<std::string, Numbers> params = {};
  /// Each tag's one face, by its vertices.
  std::map<std::string, std::set<int>> tags = {};
};

std::vector<algebra::Expr> valuesOf(const Integral &integral);

/// The form's value, with coefficients for its test functions too. No mass
/// matrix is solved with, and a diagonal stands for its element matrices.
double valueOf(const Program &program, const Operator &op, const Mesh &mesh);

} // namespace nekc

#endif // NEKC_TEST_FORMS_INTERPRETER_H
