// An operator, made ready to apply.

#ifndef NEK_RUNTIME_APPLY_PREPAREDOPERATOR_H
#define NEK_RUNTIME_APPLY_PREPAREDOPERATOR_H

#include "assembly/PatternTracker.h"
#include "stages/StageGraph.h"

#include <array>

namespace nek {

/// Brings an operator's stored data and its kernels' arguments up to date at
/// the first application after a setter, or a change in a bound field. While
/// the state's structure stays the same, so do all addresses on the device.
class PreparedOperator {
public:
  PreparedOperator(const State &state, Caches &caches, const nek_operator &op);

  int64_t inputSize() const;
  int64_t outputSize() const;

  /// Afterwards, `apply` only clears memory and launches kernels. So does
  /// `assemble`, if the pattern has ever been asked for.
  void prepare();
  void apply(const std::byte *x, std::byte *y, bool add);

  /// An application in two halves. Only the second reads the ghosts' x.
  void beginApply(const std::byte *x, std::byte *y, bool add);
  void endApply();

  /// Fails unless the operator is a matrix.
  void assemble(std::byte *values, int64_t count);

  /// A CUDA graph replays kernels without libnek's knowledge. So once one holds
  /// this operator, the set-up cannot wait for the next application.
  void updateIfCaptured();

  PatternTracker sparsity;

private:
  enum ModeId : uint8_t { kOverwrite, kAdd, kAssemble };

  struct Mode {
    /// The state's structure, and the state, that it is ready for.
    Revision arrangedAt = 0;
    Revision preparedAt = 0;
  };

  /// An application that has begun, and the state that it began in.
  struct Pending {
    bool adds;
    Revision revision;
  };

  /// Prepares for an application, checks its vectors, and aims it at them.
  void start(const std::byte *x, std::byte *y, bool add);
  void finish();

  /// What all modes need: the sizes, and the stored data.
  void update();
  /// The same where no setter has been called since. It can be captured.
  void refresh(bool isCapturing);
  void arrange();
  void requireNoMapsAtInverseMass() const;
  void findBoundFields();
  void prepare(ModeId id);
  /// Tells graphs whether the periodic faces have passed their check.
  void setVerdict(bool isValid);
  /// Brings all up to date, and tells whether a graph is being captured.
  bool begin(ModeId id);
  void checkVectors(const std::byte *x, const std::byte *y, const char *yName,
                    int64_t count) const;

  const State &state;
  Device &device;
  const nek_operator &op;

  Revision updatedAt = 0;
  Revision arrangedAt = 0;
  /// The state's structure when a graph last captured the operator.
  Revision capturedAt = 0;
  int64_t xSize = 0;
  int64_t ySize = 0;
  PartSequence sequence;
  /// Of nek_apply and nek_apply_add, and of nek_csr_values.
  StageGraph application, assembly;
  std::array<Mode, 3> modes;
  std::optional<Pending> pending;
  /// Those that the kernels read, with the caller's memory.
  std::vector<std::pair<int64_t, std::span<const std::byte>>> boundFields;
  /// A graph can return no error, so it adds this to y[0]: 0, or NaN while the
  /// mesh is not valid. Only on a GPU, and with periodic faces.
  Buffer verdict;
  bool isVerdictValid = false;
};

} // namespace nek

#endif // NEK_RUNTIME_APPLY_PREPAREDOPERATOR_H
