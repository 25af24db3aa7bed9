// Where a kernel needs det J not to vanish.

#include "abi/Divisions.h"

#include "llvm/ADT/STLExtras.h"

namespace nekc {

using algebra::Expr;

/// What a division at the rule's points amounts to.
static nek_division reachOf(const Rule &rule) {
  if (rule.family == PointFamily::Lobatto ||
      (rule.family == PointFamily::Nodes && rule.nodes != NodeSet::Gauss))
    return NEK_DIVIDES_ANYWHERE;
  return rule.face ? NEK_DIVIDES_ON_FACES : NEK_DIVIDES_INSIDE;
}

/// Whether a term divides by something made of a J that varies.
static bool dividesByJacobian(const Program &program,
                              const Integral &integral) {
  enum class Use : uint8_t { None, Reads, Divides };
  auto visit = [&](Expr expr, llvm::ArrayRef<Use> operands) {
    const algebra::Node &node = program.graph[expr];
    if (node.op == algebra::Op::Leaf) {
      const Leaf &leaf = program.leaves[node.leaf];
      return leaf.kind == Leaf::Kind::Coordinate && leaf.direction != kValue
                 ? Use::Reads
                 : Use::None;
    }
    if (node.op == algebra::Op::Div && operands[1] != Use::None)
      return Use::Divides;
    return operands.empty() ? Use::None : std::ranges::max(operands);
  };
  std::vector<Expr> values;
  values.reserve(integral.terms.size());
  for (const Term &term : integral.terms)
    values.push_back(term.value);
  return llvm::is_contained(
      algebra::propagate<Use>(program.graph, values, visit), Use::Divides);
}

nek_division divisionOf(const Program &program, const Operator::Part &part) {
  nek_division result = NEK_DIVIDES_INSIDE;
  for (const Mass &mass : part.masses)
    result = std::max(result, reachOf(mass.rule));
  for (const Integral &integral : part.integrals)
    if (reachOf(integral.rule) > result && dividesByJacobian(program, integral))
      result = reachOf(integral.rule);
  return result;
}

} // namespace nekc
