// An operator evaluated as its program says, with full tables and no tricks.

#ifndef NEKC_ORACLE_DENSE_H
#define NEKC_ORACLE_DENSE_H

#include "oracle/Adjacency.h"

#include <cmath>
#include <map>

namespace nekc::harness {

/// All that an operator can depend on.
struct Sample {
  /// By block.
  std::vector<Mesh> meshes;
  /// By space, whether that has a map or a layout.
  std::vector<Numbering> numberings;
  /// By function, as [component][dof].
  std::vector<std::vector<double>> functions;
  std::vector<std::vector<double>> params;
  Tags tags = {};
};

/// Where a space's DoFs lie if it has no map.
Numbering layOut(const Program &program, llvm::ArrayRef<Mesh> meshes,
                 size_t space);

struct DenseResult {
  explicit DenseResult(int64_t size) : y(size), magnitudes(size) {}

  void add(int64_t place, double term) {
    y[place] += term;
    magnitudes[place] += std::abs(term);
  }

  std::vector<double> y;
  /// For each entry, the sum of the absolute values of what was added to it.
  std::vector<double> magnitudes;
};

class DenseEvaluator {
public:
  explicit DenseEvaluator(const Program &program) : program(program) {}

  /// A diagonal has only what each element gives by itself.
  DenseResult apply(const Operator &op, const Sample &sample);

private:
  struct Run;
  class OnElement;

  /// Points by DoFs.
  const Table &basis(const Element &element, const Rule &rule, int direction,
                     bool collocated);

  const Program &program;
  std::map<std::tuple<Element, Rule, int, bool>, Table> tables;
};

} // namespace nekc::harness

#endif // NEKC_ORACLE_DENSE_H
