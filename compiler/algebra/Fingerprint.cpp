// Telling equal rational functions apart from others, by modular arithmetic.

#include "algebra/Calculus.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StableHashing.h"

#include <bit>
#include <cmath>
#include <limits>

namespace nekc::algebra {
namespace {

/// Not the Mersenne prime next to it, modulo which 2^61 x would equal x.
constexpr uint64_t kPrime = (uint64_t{1} << 61U) - 31;
constexpr uint64_t kHalf = (kPrime + 1) / 2;

uint64_t plus(uint64_t a, uint64_t b) { return (a + b) % kPrime; }
uint64_t minus(uint64_t a, uint64_t b) { return plus(a, kPrime - b); }
uint64_t times(uint64_t a, uint64_t b) {
  return static_cast<uint64_t>(static_cast<__uint128_t>(a) * b % kPrime);
}

uint64_t power(uint64_t base, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent != 0; exponent /= 2, base = times(base, base))
    if (exponent % 2 == 1)
      result = times(result, base);
  return result;
}

/// The value of something that counts as a variable of its own.
uint64_t indeterminate(Op op, llvm::ArrayRef<uint64_t> arguments) {
  llvm::SmallVector<llvm::stable_hash, 4> words(arguments);
  if (isCommutative(op))
    llvm::sort(words);
  words.push_back(static_cast<uint64_t>(op));
  return llvm::stable_hash_combine(words) % kPrime;
}

/// A finite double is an integer times a power of two, which has an image.
uint64_t ofConstant(double value) {
  if (!std::isfinite(value))
    return indeterminate(Op::Constant, {std::bit_cast<uint64_t>(value)});
  constexpr int kDigits = std::numeric_limits<double>::digits;
  int exponent = 0;
  auto integer = static_cast<uint64_t>(
      std::ldexp(std::frexp(std::abs(value), &exponent), kDigits));
  exponent -= kDigits;
  uint64_t magnitude =
      times(integer, power(exponent < 0 ? kHalf : 2, std::abs(exponent)));
  return value < 0 ? minus(0, magnitude) : magnitude;
}

uint64_t magnitudeOf(uint64_t a) {
  return indeterminate(Op::Abs, {times(a, a)});
}

uint64_t fingerprint(const Node &node, llvm::ArrayRef<uint64_t> x) {
  switch (node.op) {
  case Op::Constant:
    return ofConstant(node.value);
  case Op::Leaf:
    return indeterminate(Op::Leaf, {node.leaf});
  case Op::Neg:
    return minus(0, x[0]);
  case Op::Add:
    return plus(x[0], x[1]);
  case Op::Sub:
    return minus(x[0], x[1]);
  case Op::Mul:
    return times(x[0], x[1]);
  case Op::Div:
    return x[1] == 0 ? indeterminate(Op::Div, x)
                     : times(x[0], power(x[1], kPrime - 2));
  case Op::Abs:
    return magnitudeOf(x[0]);
  case Op::Min:
    return times(kHalf,
                 minus(plus(x[0], x[1]), magnitudeOf(minus(x[0], x[1]))));
  case Op::Max:
    return times(kHalf, plus(plus(x[0], x[1]), magnitudeOf(minus(x[0], x[1]))));
  case Op::Select:
    // What holds for b + c (a - b) with any c holds where c is 0 or 1.
    return plus(x[2], times(x[0], minus(x[1], x[2])));
  default:
    return indeterminate(node.op, x);
  }
}

} // namespace

std::vector<uint64_t> fingerprints(const Graph &graph,
                                   llvm::ArrayRef<Expr> roots) {
  return propagate<uint64_t>(graph, roots,
                             [&](Expr expr, llvm::ArrayRef<uint64_t> operands) {
                               return fingerprint(graph[expr], operands);
                             });
}

uint64_t Fingerprints::of(Expr expr, double factor) {
  while (known.size() <= expr) {
    const Node &node = graph[known.size()];
    llvm::SmallVector<uint64_t, 3> operands;
    for (Expr operand : node.operands)
      operands.push_back(known[operand]);
    known.push_back(fingerprint(node, operands));
  }
  return times(ofConstant(factor), known[expr]);
}

} // namespace nekc::algebra
