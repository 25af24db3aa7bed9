// C += A B by one warp, for A and C of 16 x 8 and a constant B of 8 x 8.

#ifndef NEKC_GPU_WARPPRODUCT_H
#define NEKC_GPU_WARPPRODUCT_H

#include "schedule/LaneBuilder.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace nekc::cuda {

inline constexpr int kTileRows = 16;
inline constexpr int kTileColumns = 8;

/// A thread's part of a 16 x 8 tile, as the tensor cores of sm_90 lay it out.
/// Lane 4 g + t holds of A the entries (g, t), (g + 8, t), (g, t + 4), (g + 8,
/// t + 4), and of C the entries (g, 2 t), (g, 2 t + 1), (g + 8, 2 t), (g + 8, 2
/// t + 1).
using Fragment = std::array<mlir::Value, 4>;

/// C as an A whose column k is C's column `columnOfResult(k)`.
inline Fragment resultAsOperand(const Fragment &c) {
  return {c[0], c[2], c[1], c[3]};
}
inline int columnOfResult(int k) { return k % 4 * 2 + k / 4; }

class WarpProduct {
public:
  /// Without tensor cores, the lanes exchange A and multiply for themselves.
  WarpProduct(schedule::LaneBuilder &builder, mlir::Value lane,
              bool tensorCores)
      : builder(builder), lane(lane), tensorCores(tensorCores) {}

  /// Appends the 64 entries of B to a table, in the order that lanes read them.
  void pack(llvm::function_ref<double(int, int)> b,
            std::vector<double> &table) const;

  /// What `multiplyAdd` needs of an A, which many products can share.
  llvm::SmallVector<mlir::Value> prepare(const Fragment &a) const;

  /// B is tile number `tile` of a packed table.
  void multiplyAdd(llvm::ArrayRef<mlir::Value> a, mlir::Value table,
                   mlir::Value tile,
                   llvm::MutableArrayRef<mlir::Value> c) const;

private:
  mlir::Value shuffle(mlir::Value value, mlir::Value from) const;

  schedule::LaneBuilder &builder;
  mlir::Value lane;
  bool tensorCores;
};

/// Replaces one of `multiplyAdd`'s instructions by the four of 8 x 4 x 8 that
/// sm_80 has. Other calls are left alone.
void splitForAmpere(mlir::LLVM::CallIntrinsicOp call);

} // namespace nekc::cuda

#endif // NEKC_GPU_WARPPRODUCT_H
