// One step of an application.

#ifndef NEK_RUNTIME_STAGES_STAGE_H
#define NEK_RUNTIME_STAGES_STAGE_H

#include "launch/PartSequence.h"

namespace nek {

/// A vector on the device that stages read or write: x, y, or one between two
/// stages. Its address is read when a stage runs.
struct Operand {
  std::byte *data = nullptr;
};

/// The operator that a stage belongs to.
struct StageOwner {
  const State &state;
  Caches &caches;
  const nek_operator &op;
  const PartSequence &sequence;
};

/// The operator makes these calls in the order in which they are listed, once
/// its parts are up to date. Where `adds` is set, the application adds to y and
/// does not overwrite it. While the state's structure stays the same, so must
/// all addresses on the device, since a CUDA graph may hold them.
class Stage : protected StageOwner {
public:
  explicit Stage(const StageOwner &owner) : StageOwner(owner) {}
  Stage(const Stage &) = delete;
  Stage &operator=(const Stage &) = delete;
  virtual ~Stage() = default;

  /// Follows a change of the state's structure.
  virtual void arrange() {}
  /// Follows any setter. Tells whether the stage needs `refresh`.
  virtual bool update() { return false; }
  /// Follows a change in a bound field. It can be captured.
  virtual void refresh(bool isCapturing) {}
  /// Gets ready to run on this structure. Tells whether there is any work.
  virtual bool bind(bool adds) { return true; }

  /// Only clears memory and launches kernels.
  virtual void run(bool adds) = 0;
  /// The same in two halves, of which only the second reads the ghosts' x.
  virtual void runEarly(bool adds) {}
  virtual void runLate(bool adds) { run(adds); }
};

} // namespace nek

#endif // NEK_RUNTIME_STAGES_STAGE_H
