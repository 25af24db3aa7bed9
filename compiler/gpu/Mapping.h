// A way to share a batch of elements among the threads of a block.

#ifndef NEKC_GPU_MAPPING_H
#define NEKC_GPU_MAPPING_H

#include "schedule/Steps.h"

namespace nekc::cuda {

inline constexpr unsigned kGlobalMemory = 1;
inline constexpr unsigned kSharedMemory = 3;
inline constexpr int kWarpSize = 32;

inline constexpr llvm::StringLiteral kScheduleAttribute = "nir.gpu_schedule";
inline constexpr llvm::StringLiteral kElementsAttribute = "nir.gpu_elements";

/// What one multiprocessor does in a cycle, after an H100: multiply-adds in
/// f64, the same on tensor cores as far as kernels reach, and doubles read from
/// shared memory or the first-level cache.
inline constexpr double kArithmeticRate = 64;
inline constexpr double kTensorRate = 90;
inline constexpr double kAccessRate = 16;

struct Device {
  bool single = false;
  bool plain = false;
  int sharedBytes = 0;
  bool tensorCores = false;
};

/// One thread's view of the batch that its block is working on.
struct Batch {
  schedule::LaneBuilder &builder;
  schedule::Arguments &arguments;
  int elements, threads;
  mlir::Value thread;
  /// The batch's first element, and the positions in it that lie in the range.
  mlir::Value first, firstActive, endActive;
  /// The workspace of the batch's element 0, and the scalars to the next one's.
  schedule::View workspace;
  int64_t workspaceStride;

  /// For the element at `position` in the batch: whether it is in the range;
  /// its number, or the nearest in the range; and its workspace.
  mlir::Value isActive(mlir::Value position) const;
  mlir::Value elementAt(mlir::Value position) const;
  schedule::View workspaceAt(mlir::Value position) const;

  void barrier() const;
};

class Mapping {
public:
  virtual ~Mapping() = default;

  /// Threads per element, as a fraction, and the elements of a good block.
  struct Size {
    int threads = 1;
    /// Elements per block are a multiple of this.
    int elements = 1;
    int preferredElements = 1;
  };

  /// Computes the batch's results from its records, all in the workspace.
  virtual void emit(const Batch &batch) = 0;

  /// Whether neighbouring threads work on neighbouring elements, so that global
  /// memory should hold them interleaved.
  virtual bool interleavesElements() const { return false; }

  int threadsFor(int elements) const {
    return elements / size.elements * size.threads;
  }
  int64_t workspaceBytes(int elements) const {
    return elements * workspace * schedule::bytesOf(scalar);
  }

  schedule::ElementLoop &loop;
  mlir::FloatType scalar;
  schedule::Schedule steps;
  /// Its first buffers are the loop's records.
  std::optional<schedule::Scratch> scratch;
  /// Scalars per element.
  int64_t workspace = 0;
  Size size;
  /// Estimates: a multiprocessor's cycles per element, and whether a thread's
  /// values fit in its registers.
  double cycles = 0;
  bool fitsRegisters = true;
  std::string description;

protected:
  Mapping(schedule::ElementLoop &loop, mlir::FloatType scalar)
      : loop(loop), scalar(scalar) {}

  /// Adds the records to a new `scratch`, and their copying to `cycles`.
  void planRecords(schedule::Scratch::Residence staged);
  /// Points the buffers at one element of the batch.
  void bind(const Batch &batch, mlir::Value position);
  /// How many 32-bit registers so many values take.
  int64_t registersFor(int64_t values) const {
    return values * schedule::bytesOf(scalar) / 4;
  }
};

/// Null, with the reason in `obstacle`, if a schedule cannot serve the loop.
using MappingFactory = std::unique_ptr<Mapping>(schedule::ElementLoop &loop,
                                                mlir::FloatType scalar,
                                                const Device &device,
                                                std::string &obstacle);
MappingFactory mapElements, mapLines, mapDense;

inline constexpr std::pair<llvm::StringLiteral, MappingFactory *> kMappings[] =
    {{"element", mapElements}, {"line", mapLines}, {"dense", mapDense}};

/// The one loop of a kernel. Reports whatever keeps a function off the GPU.
std::optional<schedule::ElementLoop> analyzeKernel(mlir::func::FuncOp function,
                                                   const Device &device);

/// Reports a number of elements per block that the mapping cannot launch.
mlir::LogicalResult checkElements(mlir::Operation *kernel,
                                  const Mapping &mapping, int64_t elements);

} // namespace nekc::cuda

#endif // NEKC_GPU_MAPPING_H
