// Arithmetic on truncated series, whose powers need not be whole or positive.

#include "algebra/Series.h"

#include "algebra/Calculus.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <cmath>
#include <limits>

namespace nekc::algebra {

using Series = Expansion::Series;
using Term = Expansion::Term;

/// Orders that differ by less are equal but for rounding, as 1 and 3 * (1 / 3).
static constexpr double kOrderTolerance = 1e-9;

/// With a smaller power, t^power is near 1 for every t that a float can hold.
static constexpr double kNearlyZeroPower = 1e-5;

/// Only many unrelated exponents make more terms.
static constexpr size_t kMostTerms = 48;

Expr applyPlain(Graph &graph, Op op, llvm::ArrayRef<Expr> operands) {
  Expr zero = graph.constant(0);
  Expr s = operands.front();
  if (op == Op::Moving)
    return s;
  if (op == Op::OffPole)
    return graph.apply(Op::AtLimit,
                       {graph.apply(Op::Equal, {s, zero}), zero, operands[1]});
  if (op != Op::BySign)
    return graph.apply(op, operands);
  Expr mean = graph.div(graph.add(operands[1], operands[2]), graph.constant(2));
  Expr unlessNegative =
      graph.select(graph.apply(Op::Less, {zero, s}), operands[1], mean);
  return graph.select(graph.apply(Op::Less, {s, zero}), operands[2],
                      unlessNegative);
}

//===----------------------------------------------------------------------===//
// Terms
//===----------------------------------------------------------------------===//

static bool haveOnePower(const Term &a, const Term &b) {
  return a.exponent == b.exponent &&
         std::abs(a.order - b.order) < kOrderTolerance;
}

/// What an exponent counts as when a series is cut off: 2 for each unknown.
static double typicalValue(const Graph &graph, Expr exponent) {
  const Node &node = graph[exponent];
  if (node.op == Op::Constant)
    return node.value;
  bool isLinear =
      llvm::is_contained({Op::Neg, Op::Add, Op::Sub}, node.op) ||
      (node.op == Op::Mul && llvm::any_of(node.operands, [&](Expr operand) {
         return graph.asConstant(operand).has_value();
       }));
  if (!isLinear)
    return 2;
  return compute(node.op, llvm::map_to_vector(node.operands, [&](Expr operand) {
                   return typicalValue(graph, operand);
                 }));
}

void Expansion::require(Expr &all, Expr condition) {
  all = graph.apply(Op::And, {all, condition});
}

Expr Expansion::powerOf(const Term &term) {
  return graph.add(term.exponent, graph.constant(term.order));
}

Series Expansion::constant(Expr value) const {
  return value == zero ? Series() : Series{{zero, 0, value}};
}

Series Expansion::normalized(Series terms) {
  for (Term &term : terms) {
    // p - 1 and p - 2 are orders of one exponent.
    for (Node node = graph[term.exponent];
         node.op == Op::Sub && graph.asConstant(node.operands[1]);
         node = graph[term.exponent])
      term = {node.operands[0], term.order - graph[node.operands[1]].value,
              term.coefficient};
    if (std::optional<double> number = graph.asConstant(term.exponent))
      term = {zero, term.order + *number, term.coefficient};
    if (std::abs(term.order - std::round(term.order)) < kOrderTolerance)
      term.order = std::round(term.order);
  }
  std::ranges::sort(terms, {}, [&](const Term &term) {
    return std::tuple(term.exponent != zero, term.exponent, term.order,
                      term.coefficient);
  });

  Series result;
  double lowest = std::numeric_limits<double>::infinity();
  auto sizeOf = [&](const Term &term) {
    return typicalValue(graph, term.exponent) + term.order;
  };
  for (const Term *term = terms.begin(); term != terms.end();) {
    Term total = *term;
    for (++term; term != terms.end() && haveOnePower(*term, total); ++term)
      total.coefficient = graph.add(total.coefficient, term->coefficient);
    if (total.coefficient != zero)
      lowest = std::min(lowest, sizeOf(result.emplace_back(total)));
  }
  llvm::erase_if(result, [&](const Term &term) {
    return sizeOf(term) > lowest + ray.depth + kOrderTolerance;
  });
  if (result.size() > kMostTerms) {
    assumed.isRegular = zero;
    result.truncate(kMostTerms);
  }
  return result;
}

bool Expansion::isPositive(Expr exponent) const {
  const Node &node = graph[exponent];
  if (node.op == Op::Add || node.op == Op::Mul)
    if (llvm::all_of(node.operands, [&](Expr e) { return isPositive(e); }))
      return true;
  return node.value > 0 || positiveExponents.contains(exponent);
}

/// The coefficient, given that the power is zero. Most then fold to nothing.
Expr Expansion::whereItStays(const Term &term) {
  Expr unknown = term.exponent;
  double value = -term.order;
  if (unknown == zero)
    return term.coefficient;
  for (unsigned side = 0; graph[unknown].op == Op::Mul && side < 2; ++side)
    if (auto factor = graph.asConstant(graph[unknown].operands[side])) {
      unknown = graph[unknown].operands[1 - side];
      value /= *factor;
      break;
    }
  return substitute(graph, term.coefficient,
                    [&](Expr expr) {
                      return expr == unknown
                                 ? std::optional(graph.constant(value))
                                 : std::nullopt;
                    })
      .front();
}

Expr Expansion::finitePart(const Series &series) {
  Expr total = zero;
  for (const Term &term : series) {
    // The later terms of an exponent could stay only where the first diverges.
    const Term *first =
        std::ranges::find(series, term.exponent, &Term::exponent);
    if (term.exponent != zero && &term != first)
      continue;
    if (term.order >= 0 && isPositive(term.exponent)) {
      require(assumed.isRegular, graph.apply(Op::Less, {zero, term.exponent}));
      continue;
    }
    // The power may be rounded, as r * (2 / r) is.
    Expr stays = graph.apply(Op::Less, {graph.apply(Op::Abs, {powerOf(term)}),
                                        graph.constant(kNearlyZeroPower)});
    total = graph.add(total, graph.select(stays, whereItStays(term), zero));
  }
  return total;
}

Expr Expansion::firstNonZero(const Series &series) {
  Expr first = series.empty() ? zero : series.back().coefficient;
  for (const Term &term : llvm::reverse(series))
    first = graph.select(graph.apply(Op::Equal, {term.coefficient, zero}),
                         first, term.coefficient);
  return first;
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

Series Expansion::sum(Series a, const Series &b) {
  a.append(b);
  return normalized(std::move(a));
}

Series Expansion::product(const Series &a, const Series &b) {
  Series terms;
  for (const Term &x : a)
    for (const Term &y : b)
      terms.push_back({graph.add(x.exponent, y.exponent), x.order + y.order,
                       graph.mul(x.coefficient, y.coefficient)});
  return normalized(std::move(terms));
}

Series Expansion::shifted(const Series &series, Expr exponent, double order) {
  return product(series, {{exponent, order, one}});
}

/// a / (c t^k (1 + ...)) = (a / c) t^-k / (1 + ...).
Series Expansion::quotient(Series a, Series b) {
  if (b.empty())
    return constant(graph.div(one, zero));
  Term first = b.front();
  if (!isConstant(first))
    require(assumed.isRegular,
            graph.apply(Op::NotEqual, {first.coefficient, zero}));
  for (Term &term : llvm::concat<Term>(a, b))
    term.coefficient = graph.div(term.coefficient, first.coefficient);
  b.front().coefficient = one;
  Expr exponent = graph.neg(first.exponent);
  return product(
      shifted(a, exponent, -first.order),
      compose(Op::Div, {constant(one), shifted(b, exponent, -first.order)}));
}

/// (t^k a)^n = t^(k n) a^n, for roots too.
Series Expansion::power(Op op, llvm::ArrayRef<Series> operands) {
  const Series &base = operands.front();
  if (base.empty() || isConstant(base.front()))
    return compose(op, operands);

  Term first = base.front();
  Expr n = op == Op::Pow ? finitePart(operands[1])
                         : graph.constant(op == Op::Sqrt ? 0.5 : 1.0 / 3);
  // An exponent that moves would bring in log t.
  if (op == Op::Pow && operands[1].size() > 1)
    assumed.isRegular = zero;
  require(assumed.isRegular,
          graph.apply(Op::NotEqual, {first.coefficient, zero}));
  if (op != Op::Cbrt)
    require(assumed.isDefined,
            graph.apply(
                Op::Or,
                {graph.apply(Op::LessEqual, {zero, first.coefficient}),
                 graph.apply(Op::Equal, {graph.apply(Op::Floor, {n}), n})}));

  llvm::SmallVector<Series, 2> regular(operands);
  regular[0] = shifted(base, graph.neg(first.exponent), -first.order);
  return shifted(compose(op, regular), graph.mul(powerOf(first), n), 0);
}

/// An operation that is smooth at the constant terms of its operands.
Series Expansion::compose(Op op, llvm::ArrayRef<Series> operands) {
  Graph scratch;
  llvm::SmallVector<Expr, 2> variables;
  llvm::SmallVector<Expr, 2> centre(operands.size(), zero);
  llvm::SmallVector<Series, 2> steps(operands.size());
  for (auto [position, operand] : llvm::enumerate(operands)) {
    variables.push_back(scratch.leaf(position));
    for (const Term &term : operand) {
      if (isConstant(term)) {
        centre[position] = term.coefficient;
        continue;
      }
      require(assumed.isRegular, graph.apply(Op::Less, {zero, powerOf(term)}));
      if (term.exponent != zero && term.order <= 0)
        positiveExponents.insert(term.exponent);
      steps[position].push_back(term);
    }
  }
  return taylor(scratch, scratch.apply(op, variables), centre, steps);
}

/// Expands a function of the scratch graph's leaves, in those from `position`.
Series Expansion::taylor(Graph &scratch, Expr function,
                         llvm::ArrayRef<Expr> centre,
                         llvm::ArrayRef<Series> steps, unsigned position) {
  if (position == steps.size()) {
    auto copy = [&](Expr expr, llvm::ArrayRef<Expr> operands) {
      const Node &node = scratch[expr];
      if (node.op == Op::Constant)
        return graph.constant(node.value);
      return node.op == Op::Leaf ? centre[node.leaf]
                                 : applyPlain(graph, node.op, operands);
    };
    return constant(propagate<Expr>(scratch, function, copy).front());
  }
  Series total = taylor(scratch, function, centre, steps, position + 1);
  Series step = steps[position];
  // Where the function vanishes, its series starts and ends an order later.
  int orders = total.empty() ? ray.depth + 1 : ray.depth;
  for (int k = 1; k <= orders && !step.empty(); ++k) {
    function = scratch.div(partialDerivatives(scratch, function, position)[0],
                           scratch.constant(k));
    Series derivative = taylor(scratch, function, centre, steps, position + 1);
    total = sum(std::move(total), product(step, derivative));
    step = product(step, steps[position]);
  }
  return total;
}

Series Expansion::choose(Op op, Expr first, const Series &a, const Series &b) {
  auto coefficientIn = [&](const Series &series, const Term &like) {
    const Term *term =
        llvm::find_if(series, std::bind_front(haveOnePower, like));
    return term == series.end() ? zero : term->coefficient;
  };
  Series terms = a;
  llvm::copy_if(b, std::back_inserter(terms), [&](const Term &term) {
    return coefficientIn(a, term) == zero;
  });
  for (Term &term : terms)
    term.coefficient = applyPlain(
        graph, op, {first, coefficientIn(a, term), coefficientIn(b, term)});
  return normalized(std::move(terms));
}

//===----------------------------------------------------------------------===//
// Nodes
//===----------------------------------------------------------------------===//

Series Expansion::seriesOf(Expr expr) {
  Node node = graph[expr];
  if (node.operands.empty())
    return constant(expr);
  auto x = llvm::map_to_vector<3>(
      node.operands, [&](Expr operand) { return known.at(operand); });
  auto negated = [&](const Series &series) {
    return product(series, constant(graph.neg(one)));
  };
  auto isFixed = [&](const Series &series) {
    return llvm::all_of(series, [&](Term term) { return isConstant(term); });
  };
  // A condition is that of the point itself, as is the branch that it takes.
  if (isCondition(node.op) ||
      (node.op != Op::Moving && llvm::all_of(x, isFixed)))
    return constant(applyPlain(
        graph, node.op, llvm::map_to_vector<3>(x, [&](const Series &series) {
          return finitePart(series);
        })));

  switch (node.op) {
  case Op::Moving: {
    const Node &inner = graph[node.operands[0]];
    if (inner.op != Op::Leaf)
      return x[0];
    return sum(x[0], {{zero, 1, graph.constant(ray.slopeOf(inner.leaf))}});
  }
  case Op::Neg:
    return negated(x[0]);
  case Op::Add:
    return sum(x[0], x[1]);
  case Op::Sub:
    return sum(x[0], negated(x[1]));
  case Op::Mul:
    return product(x[0], x[1]);
  case Op::Div:
    return quotient(x[0], x[1]);
  case Op::Sqrt:
  case Op::Cbrt:
  case Op::Pow:
    return power(node.op, x);
  case Op::Abs:
    return choose(Op::BySign, firstNonZero(x[0]), x[0], negated(x[0]));
  case Op::Max:
    return choose(Op::BySign, firstNonZero(sum(x[0], negated(x[1]))), x[0],
                  x[1]);
  case Op::Min:
    return choose(Op::BySign, firstNonZero(sum(x[0], negated(x[1]))), x[1],
                  x[0]);
  case Op::BySign:
    return choose(Op::BySign, firstNonZero(x[0]), x[1], x[2]);
  case Op::Select:
  case Op::AtLimit:
    return choose(node.op, finitePart(x[0]), x[1], x[2]);
  case Op::OffPole:
    // The series of what is known to vanish has the pole in it.
    if (!x[0].empty() && !isConstant(x[0].front()))
      return x[1];
    return choose(Op::Select,
                  graph.apply(Op::NotEqual, {finitePart(x[0]), zero}), x[1],
                  {});
  default:
    return compose(node.op, x);
  }
}

bool Expansion::expand(Expr root, llvm::function_ref<bool(size_t)> mayVisit) {
  auto isKnown = [&](Expr expr) { return known.contains(expr); };
  for (Expr expr : graph.reachable(root, isKnown)) {
    if (isKnown(expr))
      continue;
    size_t before = graph.size();
    assumed = {zero, one, one};
    Series series = seriesOf(expr);
    if (ray.zeros.contains(expr))
      llvm::erase_if(series, [&](Term term) { return isConstant(term); });
    known[expr] = std::move(series);
    assumptions[expr] = assumed;
    if (!mayVisit(1 + graph.size() - before))
      return false;
  }
  return true;
}

Expr Expansion::signOfChange(Expr root) {
  Series series = known.at(root);
  llvm::erase_if(series, [&](Term term) { return isConstant(term); });
  return firstNonZero(series);
}

Limit Expansion::limitOf(Expr root) {
  llvm::SetVector<Expr> regular, defined;
  for (Expr expr : graph.reachable(root)) {
    regular.insert(assumptions.at(expr).isRegular);
    defined.insert(assumptions.at(expr).isDefined);
  }
  assumed = {zero, one, one};
  Expr value = finitePart(known.at(root));
  Limit limit = {value, assumed.isRegular, one};
  for (Expr condition : regular)
    require(limit.isRegular, condition);
  for (Expr condition : defined)
    require(limit.isDefined, condition);
  return limit;
}

} // namespace nekc::algebra
