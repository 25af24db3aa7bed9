// The language's operators, applied to values.

#include "sema/Arithmetic.h"

#include "sema/Integrals.h"

namespace nekc::frontend {
namespace {

/// The operand's text, if it is short enough to repeat in a hint.
llvm::StringRef quoted(const Operand &operand, llvm::StringRef otherwise) {
  constexpr size_t kLongest = 40;
  llvm::StringRef text = textOf(operand.range);
  return text.size() > kLongest || text.contains('\n') ? otherwise : text;
}

class Binary {
public:
  Binary(Context &context, const Operand &left, const Token &op,
         const Operand &right)
      : context(context), graph(context.graph()), left(left), op(op),
        right(right), a(left.as<Tensor>()), b(right.as<Tensor>()) {}

  Value apply() {
    switch (op.kind) {
    case TokenKind::Plus:
      return sum(Op::Add);
    case TokenKind::Minus:
      return sum(Op::Sub);
    case TokenKind::Star:
      return product();
    case TokenKind::Slash:
      return quotient();
    case TokenKind::Caret:
      return areScalars() ? Value(entrywise(graph, Op::Pow, *a, *b))
                          : misfit("it needs two scalars");
    case TokenKind::Less:
    case TokenKind::Greater:
      return comparison(Op::Less);
    case TokenKind::LessEqual:
    case TokenKind::GreaterEqual:
      return comparison(Op::LessEqual);
    case TokenKind::Equal:
      return comparison(Op::Equal);
    case TokenKind::NotEqual:
      return comparison(Op::NotEqual);
    case TokenKind::And:
      return junction(Op::And);
    case TokenKind::Or:
      return junction(Op::Or);
    default:
      llvm_unreachable("not a binary operator");
    }
  }

private:
  Place place() const { return {op.range().Start, {left.range, right.range}}; }

  bool areScalars() const { return a && b && a->isScalar() && b->isScalar(); }

  template <typename T>
  bool involves() const {
    return left.as<T>() || right.as<T>();
  }

  Invalid misfit(const std::string &hint = "") {
    Diagnostic &error = context.error(place(), "`{0}` applied to {1}", op.text,
                                      describe(left.value, right.value));
    bool isJunction = op.isKeyword();
    if (involves<Condition>() && !isJunction)
      error.hint("`select(condition, 1, 0)` turns a condition into a number");
    else if (involves<Operation>())
      error.hint("do the arithmetic inside `{0}`",
                 (left.as<Operation>() ? left : right).as<Operation>()->maker);
    else if (!hint.empty())
      error.hint("{0}", hint);
    return {};
  }

  /// Whether the terms are both linear in the test functions, or both free of
  /// them. Reports the term that is not.
  bool areAlike(Expr first, Expr second) {
    Dependence ofFirst = context.symbols.factsOf(first).dependence;
    Dependence ofSecond = context.symbols.factsOf(second).dependence;
    if (dependence(Op::Add, {ofFirst, ofSecond}) != Dependence::Other)
      return true;
    bool isFirst = ofFirst == Dependence::Free;
    context
        .error((isFirst ? left : right).range, "this term has no test function")
        .note((isFirst ? right : left).range, "it is added to one that has");
    return false;
  }

  /// An integrand that stands for the whole form in `areAlike`.
  Expr representative(const Form &form) {
    for (const Form::Part &part : form.parts)
      if (!graph.isZero(part.integrand))
        return part.integrand;
    return graph.constant(0);
  }

  Value sum(Op sign) {
    if (a && b && a->extents == b->extents) {
      for (auto [first, second] : llvm::zip_equal(a->entries, b->entries))
        if (!areAlike(first, second))
          return Invalid();
      return entrywise(graph, sign, *a, *b);
    }
    const auto *first = left.as<Form>();
    const auto *second = right.as<Form>();
    if (first && second) {
      if (!areAlike(representative(*first), representative(*second)))
        return Invalid();
      if (first->inverseMass != second->inverseMass && !first->parts.empty() &&
          !second->parts.empty()) {
        context
            .error(place(), "only one side of this `{0}` has an `inverse_mass`",
                   op.text)
            .hint("do the arithmetic inside `inverse_mass`");
        return Invalid();
      }
      // Each integral of the one is looked for among the other's.
      if (!context.spend(first->parts.size() * second->parts.size(), place()))
        return Invalid();
      return combine(graph, sign, *first, *second);
    }
    if (involves<Form>() && involves<Tensor>()) {
      context.error((a ? left : right).range, "this term has no measure")
          .hint("multiply it by `dx`, or put the whole sum in parentheses");
      return Invalid();
    }
    return misfit();
  }

  Value product() {
    if (right.as<Measure>() && a)
      return integrate(context, left, right);
    if (involves<Measure>())
      return misfit("an integral has one measure, as its last factor");
    if (involves<Form>() && involves<Tensor>())
      return a ? scale(context, Op::Mul, *right.as<Form>(), left)
               : scale(context, Op::Mul, *left.as<Form>(), right);
    if (!a || !b)
      return misfit();
    if (a->isScalar() || b->isScalar())
      return contract(graph, *a, *b, 0);
    if (a->rank() == 1 && a->extents == b->extents)
      return misfit(
          llvm::formatv("for their dot product, write `dot({0}, {1})`",
                        quoted(left, "a"), quoted(right, "b")));
    if (a->rank() > 2 || b->rank() > 2)
      return misfit("`dot`, `inner` and `outer` multiply higher tensors");
    if (a->extents.back() != b->extents.front())
      return misfit();
    return checkedContraction(context, *a, *b, 1, place());
  }

  Value quotient() {
    const auto *form = left.as<Form>();
    if ((!a && !form) || !b || !b->isScalar())
      return misfit();
    if (graph.isZero(b->entries.front()))
      return context.fail(place(), "division by zero");
    return form ? scale(context, Op::Div, *form, right)
                : entrywise(graph, Op::Div, *a, *b);
  }

  Value comparison(Op relation) {
    const auto *first = left.as<Shape>();
    const auto *second = right.as<Shape>();
    if (first && second && isCommutative(relation))
      return Condition{graph.constant(
          (*first == *second) == (relation == Op::Equal) ? 1 : 0)};
    if (!areScalars())
      return misfit("it needs two scalars");
    std::array operands = {a->entries.front(), b->entries.front()};
    if (op.kind == TokenKind::Greater || op.kind == TokenKind::GreaterEqual)
      std::ranges::reverse(operands);
    return Condition{graph.apply(relation, operands)};
  }

  Value junction(Op connective) {
    const auto *first = left.as<Condition>();
    const auto *second = right.as<Condition>();
    if (!first || !second)
      return misfit("it needs two conditions, such as `a > 0`");
    return Condition{graph.apply(connective, {first->expr, second->expr})};
  }

  Context &context;
  Graph &graph;
  const Operand &left;
  const Token &op;
  const Operand &right;
  /// The operands, where they are tensors.
  const Tensor *a;
  const Tensor *b;
};

} // namespace

Value applyUnary(Context &context, const Token &op, const Operand &operand) {
  Graph &graph = context.graph();
  if (op.kind == TokenKind::Not) {
    const auto *condition = context.expect<Condition>(operand, "a condition");
    return condition ? Value(Condition{graph.apply(Op::Not, condition->expr)})
                     : Invalid();
  }
  Tensor sign =
      Tensor::scalar(graph.constant(op.kind == TokenKind::Minus ? -1 : 1));
  if (const auto *form = operand.as<Form>())
    return scale(context, Op::Mul, *form, {sign, op.range()});
  const Tensor *tensor = context.expectTensor(operand);
  return tensor ? Value(entrywise(graph, Op::Mul, *tensor, sign)) : Invalid();
}

Value applyBinary(Context &context, const Operand &left, const Token &op,
                  const Operand &right) {
  return Binary(context, left, op, right).apply();
}

Value applyIndices(Context &context, const Operand &tensor,
                   llvm::ArrayRef<Operand> indices) {
  const auto *whole = tensor.as<Tensor>();
  if (!whole || whole->isScalar())
    return context.mismatch(tensor, "a vector or a tensor to index");
  if (indices.size() > whole->rank())
    return context.fail({indices[whole->rank()].range.Start, tensor.range},
                        "too many indices for {0}", describe(tensor.value));
  std::string what = "an index into " + describe(tensor.value);
  Tensor part = *whole;
  for (const Operand &operand : indices) {
    std::optional<int> index =
        context.expectInteger(operand, what, 0, part.extents.front() - 1);
    if (!index)
      return Invalid();
    part = part.slice(*index);
  }
  return part;
}

Value stack(Context &context, llvm::ArrayRef<Operand> items, Range range) {
  const Tensor *first = context.expectTensor(items.front());
  if (!first)
    return Invalid();
  Tensor result = {{static_cast<int>(items.size())}, {}};
  llvm::append_range(result.extents, first->extents);
  if (!context.allows(result.extents, range))
    return Invalid();
  for (const Operand &item : items) {
    const auto *tensor = item.as<Tensor>();
    if (!tensor || tensor->extents != first->extents)
      return context.mismatch(item, describe(*first) + " like the first entry");
    llvm::append_range(result.entries, tensor->entries);
  }
  return result;
}

Value checkedContraction(Context &context, const Tensor &a, const Tensor &b,
                         size_t axes, const Place &place) {
  Extents extents = contractedExtents(a, b, axes);
  int64_t length = entryCount(llvm::ArrayRef(b.extents).take_front(axes));
  if (!context.allows(extents, place) ||
      !context.spend(entryCount(extents) * length, place))
    return Invalid();
  return contract(context.graph(), a, b, axes);
}

} // namespace nekc::frontend
