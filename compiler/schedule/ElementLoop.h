// A loop over elements at the level of sweeps, checked and sorted.

#ifndef NEKC_SCHEDULE_ELEMENTLOOP_H
#define NEKC_SCHEDULE_ELEMENTLOOP_H

#include "dialect/KernelInfo.h"
#include "schedule/SweepPlan.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace nekc::schedule {

/// The loads, or the stores, of one component of one array.
struct Record {
  mlir::Value memory;
  nir::AccessAttr access;
  /// The type of its values in memory.
  mlir::FloatType scalar;
  /// Whether it is data that set-up writes for apply.
  bool isStoredData = false;
  llvm::SmallVector<mlir::Operation *> ops;

  /// What one of `ops` loads or stores.
  static mlir::Value tensorOf(mlir::Operation *op) {
    return mlir::isa<nir::LoadOp>(op) ? op->getResult(0) : op->getOperand(0);
  }
  bool isLoaded() const { return mlir::isa<nir::LoadOp>(ops[0]); }
};

/// The types in which a function works.
struct Precision {
  Precision(mlir::func::FuncOp function, bool single);

  mlir::FloatType arithmetic;
  /// Of all arguments but the coordinates.
  mlir::FloatType data;
};

struct ElementLoop {
  /// Reports whatever no schedule could lower.
  static std::optional<ElementLoop> analyze(mlir::scf::ForOp loop,
                                            const Precision &precision);

  /// Adds the loop's flops and bytes.
  void describe(nir::KernelInfo &info);

  mlir::scf::ForOp loop;
  std::vector<Record> records;
  /// Sweeps, sums and pointwise functions, those of iterations included.
  llvm::SmallVector<mlir::Operation *> work;
  SweepPlans plans;
};

/// Whether memory is a kernel's argument with the traces of an exchange.
bool holdsTraces(mlir::Value memory);

/// The loops of a function that write something.
llvm::SmallVector<mlir::scf::ForOp>
findElementLoops(mlir::func::FuncOp function);

/// Erases what lowering has left unused, and reports anything else that is
/// still of a level above.
mlir::LogicalResult checkLowered(mlir::Operation *function);

} // namespace nekc::schedule

#endif // NEKC_SCHEDULE_ELEMENTLOOP_H
