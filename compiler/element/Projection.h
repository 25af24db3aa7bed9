// Expanding product bases in the functions that are orthonormal under a rule.

#ifndef NEKC_ELEMENT_PROJECTION_H
#define NEKC_ELEMENT_PROJECTION_H

#include "element/Modes.h"
#include "element/Precise.h"

namespace nekc::precise {

struct SparseMatrix {
  struct Entry {
    int row = 0;
    int column = 0;
    Real value = 0;
  };

  int rows = 0;
  int columns = 0;
  std::vector<Entry> entries;

  Matrix dense() const;
  Table rounded() const;
};

/// For each evaluation, orthonormal modes by modes of its element's product
/// basis. The rows are those that any evaluation needs, and at least one, in
/// lexicographic order of their degrees (a, b, c); under a `Symmetric` rule, by
/// total degree. `uses` is as for `toOrthonormalModes`.
std::vector<SparseMatrix> project(const Rule &rule,
                                  std::span<const Evaluation> evaluations,
                                  std::span<const int> uses = {});

} // namespace nekc::precise

#endif // NEKC_ELEMENT_PROJECTION_H
