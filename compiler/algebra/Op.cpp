// What each scalar operation is, and what it does to numbers.

#include "algebra/Op.h"

#include "llvm/Support/ErrorHandling.h"

#include <cmath>

namespace nekc::algebra {

llvm::ArrayRef<OpInfo> allOps() {
  static constexpr OpInfo kOps[] = {
#define NEKC_OP(Name, Operands, Traits, Spelling, Mlir, Value)                 \
  {Op::Name, Operands, Traits, Spelling, Mlir},
#include "algebra/Ops.def"
  };
  return kOps;
}

int cost(Op op) {
  if (has(op, kFree))
    return 0;
  if (has(op, kCheap))
    return 1;
  return has(op, kSlow) ? 16 : 200;
}

static double bySign(double s, double ifPositive, double ifNegative) {
  if (s < 0)
    return ifNegative;
  return s > 0 ? ifPositive : (ifPositive + ifNegative) / 2;
}

double compute(Op op, llvm::ArrayRef<double> operands) {
  double a = operands.front();
  double b = operands[operands.size() / 2];
  double c = operands.back();
  // NOLINTBEGIN(bugprone-branch-clone): rows of the table may be alike.
  switch (op) {
#define NEKC_OP(Name, Operands, Traits, Spelling, Mlir, Value)                 \
  case Op::Name:                                                               \
    return static_cast<double>(Value);
#include "algebra/Ops.def"
  }
  // NOLINTEND(bugprone-branch-clone)
  llvm_unreachable("unknown operation");
}

} // namespace nekc::algebra
