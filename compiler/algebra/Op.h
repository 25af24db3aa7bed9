// What each scalar operation is, and what it does to numbers. Ops.def lists
// them.

#ifndef NEKC_ALGEBRA_OP_H
#define NEKC_ALGEBRA_OP_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace nekc::algebra {

enum class Op : uint8_t {
#define NEKC_OP(Name, ...) Name,
#include "algebra/Ops.def"
};

enum Trait : uint16_t {
  kNone = 0,
  /// What it costs: nothing, an addition or a division. Others cost a call.
  kFree = 1U << 0U,
  kCheap = 1U << 1U,
  kSlow = 1U << 2U,
  /// The two operands may change places.
  kCommutative = 1U << 3U,
  /// The result is a truth value. A constant condition is 0 or 1, and never
  /// survives as an operand.
  kCondition = 1U << 4U,
  /// The first operand chooses between the other two.
  kChoice = 1U << 5U,
  /// The result is finite for any operand; grows exponentially; or is infinite
  /// for some finite one.
  kBounded = 1U << 6U,
  kExponential = 1U << 7U,
  kHasPole = 1U << 8U,
  /// Towards an infinity, the slope falls exponentially.
  kFlattens = 1U << 9U,
};

struct OpInfo {
  Op op;
  unsigned arity;
  unsigned traits;
  /// In the language, and in MLIR. Either may be empty.
  llvm::StringLiteral name;
  llvm::StringLiteral mlirName;
};

llvm::ArrayRef<OpInfo> allOps();

inline const OpInfo &infoOf(Op op) { return allOps()[static_cast<size_t>(op)]; }
inline unsigned arity(Op op) { return infoOf(op).arity; }
inline bool has(Op op, Trait trait) { return (infoOf(op).traits & trait) != 0; }
inline bool isCondition(Op op) { return has(op, kCondition); }
inline bool isCommutative(Op op) { return has(op, kCommutative); }

/// Roughly how many additions an operation is worth.
int cost(Op op);

/// The result of an operation on numbers. Not for constants and leaves.
double compute(Op op, llvm::ArrayRef<double> operands);

} // namespace nekc::algebra

#endif // NEKC_ALGEBRA_OP_H
