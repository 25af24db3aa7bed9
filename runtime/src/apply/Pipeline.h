// One way of running an operator's kernels, down to their arguments.

#ifndef NEK_RUNTIME_APPLY_PIPELINE_H
#define NEK_RUNTIME_APPLY_PIPELINE_H

#include "assembly/Accumulator.h"
#include "assembly/SparsityPattern.h"
#include "device/UnitEntries.h"
#include "launch/GhostOverlap.h"

namespace nek {

class Pipeline {
public:
  /// With `add`, it adds to y and does not overwrite it.
  Pipeline(const State &state, Caches &caches, const nek_operator &op, bool add)
      : state(state), caches(caches), op(op), add(add) {}

  /// Follows a change of the state's structure. With a pattern, y is the values
  /// of that sparse matrix. For an operator that is one number, it is the
  /// elements' terms, part by part.
  void arrange(std::span<const PartLauncher> parts,
               const SparsityPattern *pattern);

  /// The early work reads no entry of x that a ghost has, and the late work is
  /// the rest.
  enum class Work : uint8_t { All, Early, Late };

  /// Only clears memory and launches kernels.
  void run(const std::byte *x, std::byte *y, Work work);

private:
  /// Bytes of y.
  struct Range {
    int64_t offset;
    int64_t bytes;
  };

  void bindInputs();
  void bindTerms();
  void bindElementMatrices();
  /// The map through which a selected part adds to element matrices.
  const int32_t *matrixPlaces(size_t part);
  void bindSparseMatrix(const SparsityPattern &pattern);
  void bindFunctions();
  void bindFunction(const FunctionIndexing &indexing, size_t position);
  void bindMatrixSigns(size_t part, nek_array &output);

  /// Notes the entries of a function without a map that no kernel overwrites.
  void findUnwritten(const Layout &layout);
  /// Of `size` values of y from `offset` on, all but the first `written`.
  void markUnwritten(int64_t offset, int64_t size, int64_t written);
  /// The elements of a block on which kernels overwrite y.
  int64_t writtenElements(int64_t block) const;

  /// `outputs` has, for each part, the argument through which it adds, or null.
  void accumulate(const Layout &layout, std::span<const Contribution> terms,
                  std::span<nek_array *const> outputs, bool clears);

  const State &state;
  Caches &caches;
  const nek_operator &op;
  bool add;

  std::span<const PartLauncher> parts;
  /// These two are by part.
  std::vector<Call> calls;
  std::vector<Halves> halves;
  std::vector<Range> unwritten;
  /// The first `accumulatorCount` are in use.
  std::vector<Accumulator> accumulators;
  size_t accumulatorCount = 0;
  /// Null for none.
  const Constraints *constraints = nullptr;
  /// The constrained entries of a diagonal or a sparse matrix.
  UnitEntries ones;
};

} // namespace nek

#endif // NEK_RUNTIME_APPLY_PIPELINE_H
