// The cheapest way to apply one small constant matrix, found from its numbers.

#ifndef NEKC_TRANSFORMS_LINEPLAN_H
#define NEKC_TRANSFORMS_LINEPLAN_H

#include "element/Sweep.h"

#include "llvm/ADT/ArrayRef.h"

#include <cstdint>

namespace nekc {

/// M = butterflies * sparse rows * butterflies. A butterfly takes (a, b) to
/// (a + b, a - b), with a at the lower index. They halve the work where the
/// matrix has the even-odd symmetry of points that mirror about 0.
struct LinePlan {
  struct Term {
    int column = 0;
    double factor = 0;
  };

  /// The other index of each input's and output's butterfly; its own if none.
  std::vector<int> inputPartners;
  std::vector<int> outputPartners;
  std::vector<std::vector<Term>> rows;

  /// Arithmetic instructions, where a multiply-add is one.
  int64_t instructions() const;
  int64_t flops() const;
};

LinePlan planLine(const Table &matrix);
LinePlan planWithoutButterflies(const Table &matrix);

/// Some columns of a table, transposed on request.
Table submatrix(const Table &table, llvm::ArrayRef<int> columns,
                bool transposed);

/// The rows, in an order in which each `height` of them have their nonzeros in
/// much the same columns.
std::vector<int> clusterRows(const Table &matrix, int height);

/// The instructions of a whole sweep, with a load and a store per result.
int64_t estimateCost(const Sweep &sweep);

/// Of chains from one input, which share the sweeps that they begin with.
int64_t estimateCost(llvm::ArrayRef<llvm::ArrayRef<Sweep>> chains);

} // namespace nekc

#endif // NEKC_TRANSFORMS_LINEPLAN_H
