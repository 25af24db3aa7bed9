// Telling equal expressions apart from others, by modular arithmetic.

#include "algebra/Fingerprint.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StableHashing.h"

#include <bit>
#include <cmath>
#include <functional>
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

/// The node's value as a rational function.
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

/// A polynomial's value, and its value with every minus sign read as a plus.
/// Terms that cancel in the first still show in the second.
struct Terms {
  uint64_t value = 0;
  uint64_t size = 0;

  Terms operator-() const { return {minus(0, value), size}; }
  Terms operator+(Terms b) const {
    return {plus(value, b.value), plus(size, b.size)};
  }
  Terms operator*(Terms b) const {
    return {times(value, b.value), times(size, b.size)};
  }
  uint64_t hash() const { return indeterminate(Op::Leaf, {value, size}); }
};

Terms variable(uint64_t value) { return {value, value}; }

Terms termsOf(double number) {
  return {ofConstant(number), ofConstant(std::abs(number))};
}

/// An unknown function that is the same for a and -a.
Terms evenFunction(Op op, Terms a) {
  return variable(indeterminate(op, {times(a.value, a.value), a.size}));
}

Terms termsOf(const Graph &graph, const Node &node, llvm::ArrayRef<Terms> x) {
  switch (node.op) {
  case Op::Constant:
    return termsOf(node.value);
  case Op::Leaf:
    return variable(indeterminate(Op::Leaf, {node.leaf}));
  case Op::Neg:
    return -x[0];
  case Op::Add:
    return x[0] + x[1];
  case Op::Sub:
    return x[0] + -x[1];
  case Op::Mul:
    return x[0] * x[1];
  case Op::Div:
    if (graph.asConstant(node.operands[1]).value_or(0) != 0)
      return x[0] *
             Terms{power(x[1].value, kPrime - 2), power(x[1].size, kPrime - 2)};
    // a / b = a b (1 / b^2), which cancels nothing.
    return x[0] * x[1] * evenFunction(Op::Div, x[1]);
  case Op::Abs:
    return evenFunction(Op::Abs, x[0]);
  case Op::Min:
  case Op::Max: {
    Terms gap = evenFunction(Op::Max, x[0] + -x[1]);
    return termsOf(0.5) * (x[0] + x[1] + (node.op == Op::Max ? gap : -gap));
  }
  case Op::Select:
    return x[0] * x[1] + evenFunction(Op::Not, x[0]) * x[2];
  default:
    return variable(indeterminate(
        node.op, llvm::map_to_vector(x, std::mem_fn(&Terms::hash))));
  }
}

/// A rational function has only its value.
Terms valueOf(const Graph &graph, Expr expr, llvm::ArrayRef<Terms> operands,
              Equality equality) {
  if (graph[expr].op == Op::AtLimit)
    return operands[2];
  if (equality == Equality::Termwise)
    return termsOf(graph, graph[expr], operands);
  return {fingerprint(
      graph[expr], llvm::map_to_vector(operands, std::mem_fn(&Terms::value)))};
}

uint64_t numberOf(Terms terms, Equality equality) {
  return equality == Equality::Termwise ? terms.hash() : terms.value;
}

} // namespace

std::vector<uint64_t> fingerprints(const Graph &graph,
                                   llvm::ArrayRef<Expr> roots,
                                   Equality equality) {
  std::vector<uint64_t> numbers;
  for (Terms terms : propagate<Terms>(
           graph, roots, [&](Expr expr, llvm::ArrayRef<Terms> operands) {
             return valueOf(graph, expr, operands, equality);
           }))
    numbers.push_back(numberOf(terms, equality));
  return numbers;
}

std::pair<uint64_t, uint64_t> Fingerprints::termsAt(Expr expr) {
  while (known.size() <= expr) {
    llvm::SmallVector<Terms, 3> operands;
    for (Expr operand : graph[known.size()].operands)
      operands.push_back({known[operand].first, known[operand].second});
    Terms terms = valueOf(graph, known.size(), operands, equality);
    known.emplace_back(terms.value, terms.size);
  }
  return known[expr];
}

uint64_t Fingerprints::of(Expr expr, double factor) {
  auto [value, size] = termsAt(expr);
  return numberOf(termsOf(factor) * Terms{value, size}, equality);
}

} // namespace nekc::algebra
