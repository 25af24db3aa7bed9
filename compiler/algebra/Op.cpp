// What each operation is, and what it does to numbers.

#include "algebra/Graph.h"

#include "llvm/Support/ErrorHandling.h"

#include <cmath>

namespace nekc::algebra {

bool isCondition(Op op) { return op >= Op::Less && op <= Op::Not; }

bool isCommutative(Op op) {
  return llvm::is_contained({Op::Add, Op::Mul, Op::Min, Op::Max, Op::Equal,
                             Op::NotEqual, Op::And, Op::Or},
                            op);
}

unsigned arity(Op op) {
  if (op == Op::Constant || op == Op::Leaf)
    return 0;
  if (op == Op::Select || op == Op::BySign)
    return 3;
  bool isBinary = (op >= Op::Add && op <= Op::Atan2) ||
                  (op >= Op::Less && op <= Op::Or) || op == Op::OffPole;
  return isBinary ? 2 : 1;
}

static double bySign(double s, double ifPositive, double ifNegative) {
  if (s < 0)
    return ifNegative;
  return s > 0 ? ifPositive : (ifPositive + ifNegative) / 2;
}

double compute(Op op, llvm::ArrayRef<double> operands) {
  double a = operands.front();
  double b = operands.back();
  // clang-format off
  switch (op) {
  case Op::Neg: return -a;
  case Op::Add: return a + b;
  case Op::Sub: return a - b;
  case Op::Mul: return a * b;
  case Op::Div: return a / b;
  case Op::Pow: return std::pow(a, b);
  case Op::Min: return a < b || std::isnan(a) ? a : b;
  case Op::Max: return a > b || std::isnan(a) ? a : b;
  case Op::Atan2: return std::atan2(a, b);
  case Op::Abs: return std::abs(a);
  case Op::Sqrt: return std::sqrt(a);
  case Op::Cbrt: return std::cbrt(a);
  case Op::Exp: return std::exp(a);
  case Op::Expm1: return std::expm1(a);
  case Op::Log: return std::log(a);
  case Op::Log1p: return std::log1p(a);
  case Op::Log2: return std::log2(a);
  case Op::Log10: return std::log10(a);
  case Op::Erf: return std::erf(a);
  case Op::Floor: return std::floor(a);
  case Op::Ceil: return std::ceil(a);
  case Op::Sin: return std::sin(a);
  case Op::Cos: return std::cos(a);
  case Op::Tan: return std::tan(a);
  case Op::Asin: return std::asin(a);
  case Op::Acos: return std::acos(a);
  case Op::Atan: return std::atan(a);
  case Op::Sinh: return std::sinh(a);
  case Op::Cosh: return std::cosh(a);
  case Op::Tanh: return std::tanh(a);
  case Op::Asinh: return std::asinh(a);
  case Op::Acosh: return std::acosh(a);
  case Op::Atanh: return std::atanh(a);
  case Op::Less: return a < b ? 1 : 0;
  case Op::LessEqual: return a <= b ? 1 : 0;
  case Op::Equal: return a == b ? 1 : 0;
  case Op::NotEqual: return a != b ? 1 : 0;
  case Op::And: return a != 0 && b != 0 ? 1 : 0;
  case Op::Or: return a != 0 || b != 0 ? 1 : 0;
  case Op::Not: return a == 0 ? 1 : 0;
  case Op::Select: return a != 0 ? operands[1] : operands[2];
  case Op::Moving: return a;
  case Op::BySign: return bySign(a, operands[1], b);
  case Op::OffPole: return a == 0 ? 0 : b;
  case Op::Constant:
  case Op::Leaf: break;
  }
  // clang-format on
  llvm_unreachable("constants and leaves have no operands");
}

} // namespace nekc::algebra
