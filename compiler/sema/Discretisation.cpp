// From families and rules as written to elements and points on one shape.

#include "sema/Discretisation.h"

namespace nekc::frontend {
namespace {

llvm::Expected<Triple> spread(Shape shape, llvm::ArrayRef<int> numbers) {
  auto dim = static_cast<size_t>(dimension(shape));
  if (numbers.size() != 1 && numbers.size() < dim)
    return llvm::createStringError(llvm::formatv(
        "a {0} has {1} directions: give one number, or one for each",
        name(shape), dim));
  Triple triple = {};
  for (size_t direction = 0; direction < dim; ++direction)
    triple[direction] = numbers[numbers.size() == 1 ? 0 : direction];
  return triple;
}

Rule ruleOf(Quadrature::Kind kind, Shape shape, Triple numbers) {
  switch (kind) {
  case Quadrature::Kind::Degree:
    return gaussRule(shape, numbers);
  case Quadrature::Kind::Gauss:
    return {shape, PointFamily::Gauss, numbers};
  case Quadrature::Kind::Lobatto:
    return {shape, PointFamily::Lobatto, numbers};
  case Quadrature::Kind::Nektar:
    return nektarRule(shape, numbers);
  case Quadrature::Kind::Auto:
    break;
  }
  llvm_unreachable("`auto` depends on the integrand");
}

} // namespace

const Basis *basisOf(const Operand &operand) {
  const auto *space = operand.as<Space>();
  return space && space->basis ? &*space->basis : operand.as<Basis>();
}

llvm::Expected<Element> elementOn(Shape shape, const Basis &basis) {
  llvm::Expected<Triple> degrees = spread(shape, basis.degrees);
  if (!degrees)
    return degrees.takeError();
  Element element = {shape, basis.family, *degrees, basis.nodes};
  if (const NodeList *list = basis.list) {
    if (!list->nodes.empty() && list->dim != dimension(shape))
      return llvm::createStringError(llvm::formatv(
          "the nodes in `{0}` have {1}, but a {2} needs {3}", list->path,
          counted(list->dim, "coordinate"), name(shape), dimension(shape)));
    element.listedNodes = list->nodes;
  }
  if (std::optional<std::string> reason = whyInvalid(element))
    return llvm::createStringError(*reason);
  return element;
}

llvm::Expected<Element> elementOn(const Discretisation &block,
                                  const Space &space) {
  Shape shape = block.geometry.shape;
  if (space.basis)
    return elementOn(shape, *space.basis);
  if (!block.points)
    return llvm::createStringError("`points` needs the block's quadrature to "
                                   "be `gauss`, `gll` or `nektar`");
  Element element = {shape, Family::Points, {}};
  for (int direction = 0; direction < dimension(shape); ++direction)
    element.degrees[direction] = block.points->rule.counts[direction] - 1;
  return element;
}

std::optional<Sampling> samplingOn(Context &context, Shape shape,
                                   const Quadrature &quadrature) {
  auto refuse = [&](const std::string &reason) {
    context.error(quadrature.origin, "{0}", reason);
    return std::nullopt;
  };
  llvm::Expected<Triple> numbers = spread(shape, quadrature.numbers);
  if (!numbers)
    return refuse(toString(numbers.takeError()));
  Rule rule = ruleOf(quadrature.kind, shape, *numbers);
  if (std::optional<std::string> reason = whyInvalid(rule))
    return refuse(*reason);
  return Sampling{rule, quadrature.kind == Quadrature::Kind::Nektar &&
                            shape == Shape::Pyr};
}

} // namespace nekc::frontend
