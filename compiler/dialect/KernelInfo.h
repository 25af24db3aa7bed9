// What a kernel tells its callers. It travels as attributes of the function.

#ifndef NEKC_DIALECT_KERNELINFO_H
#define NEKC_DIALECT_KERNELINFO_H

#include "mlir/IR/BuiltinOps.h"

#include <string>
#include <vector>

namespace nekc::nir {

/// Numbered as `nek_slot_kind` is.
enum class SlotKind : uint8_t {
  Input,
  Output,
  Field,
  Param,
  Coordinates,
  Stored,
  Sides,
  Traces,
  OwnTraces,
  NeighbourTraces,
  FixedTraces,
};

/// One `nek_array` among a kernel's arguments.
struct Slot {
  SlotKind kind = SlotKind::Input;
  /// The function, param, face set or exchange in the program.
  int index = 0;
};

enum class KernelRole : uint8_t { Apply, Setup, Jacobian, Nodes };

struct KernelInfo {
  std::string symbol;
  KernelRole role = KernelRole::Apply;
  /// The operator of an apply or set-up kernel; the space of a nodes kernel.
  int subject = 0;
  int block = 0;
  /// Among the operator's parts.
  int part = 0;
  std::vector<Slot> slots;
  /// Elements per SIMD batch, or per thread block.
  int width = 1;
  /// The next three are per thread block on a GPU; a CPU has only scratch.
  int64_t scratchBytes = 0;
  int64_t sharedBytes = 0;
  int threads = 0;
  /// The next three are per element: the values that set-up writes for apply,
  /// or that a jacobian kernel writes; operations; and bytes of arguments.
  int64_t storedValues = 0;
  int64_t flops = 0;
  int64_t bytes = 0;
  /// Each choice that was made for the kernel, and why: ("algorithm", "...").
  std::vector<std::pair<std::string, std::string>> notes;
};

/// Nothing for a hand-written function. `symbol` is the function's name.
std::optional<KernelInfo> getKernelInfo(mlir::Operation *function);
void setKernelInfo(mlir::Operation *function, const KernelInfo &info);

/// The kernels of a module, at any level of the pipeline.
std::vector<KernelInfo> collectKernels(mlir::ModuleOp module);

/// Records a choice, if the function is a kernel.
void addNote(mlir::Operation *function, llvm::StringRef topic,
             const llvm::Twine &text);

} // namespace nekc::nir

#endif // NEKC_DIALECT_KERNELINFO_H
