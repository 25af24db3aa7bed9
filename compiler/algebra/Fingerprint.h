// Numbers that are equal for equal expressions. They are values at a fixed
// pseudo-random point of a 61-bit prime field.

#ifndef NEKC_ALGEBRA_FINGERPRINT_H
#define NEKC_ALGEBRA_FINGERPRINT_H

#include "algebra/Graph.h"

namespace nekc::algebra {

enum class Equality : uint8_t {
  /// The same terms once multiplied out, with none cancelled and no fraction
  /// reduced. One such expression can be computed in place of another.
  Termwise,
  /// The same rational function, however it is written. In floating point
  /// 2 k m / (k + m) and 2 / (1 / k + 1 / m) still differ at 0, so this only
  /// names a function.
  Rational,
};

/// The results of all other operations count as variables.
std::vector<uint64_t> fingerprints(const Graph &graph,
                                   llvm::ArrayRef<Expr> roots,
                                   Equality equality = Equality::Termwise);

/// The same numbers, for many questions about one growing graph.
class Fingerprints {
public:
  explicit Fingerprints(const Graph &graph,
                        Equality equality = Equality::Termwise)
      : graph(graph), equality(equality) {}

  /// That of factor * expr.
  uint64_t of(Expr expr, double factor = 1);

  /// Whether all of its terms cancel.
  bool vanishes(Expr expr) { return termsAt(expr).first == 0; }

private:
  std::pair<uint64_t, uint64_t> termsAt(Expr expr);

  const Graph &graph;
  Equality equality;
  std::vector<std::pair<uint64_t, uint64_t>> known;
};

} // namespace nekc::algebra

#endif // NEKC_ALGEBRA_FINGERPRINT_H
