// What an expression evaluates to.

#include "sema/Value.h"

namespace nekc::frontend {
namespace {

std::string tensorNoun(llvm::ArrayRef<int> extents, bool isPlural) {
  llvm::StringRef s = isPlural ? "s" : "";
  if (extents.empty())
    return ("scalar" + s).str();
  if (extents.size() == 1)
    return llvm::formatv("vector{0} of length {1}", s, extents[0]);
  std::string noun = ("tensor" + s).str();
  if (extents.size() == 2)
    noun = isPlural ? "matrices" : "matrix";
  return llvm::formatv("{0:$[x]} {1}",
                       llvm::make_range(extents.begin(), extents.end()), noun);
}

struct Describer {
  using Text = std::string;

  Text operator()(Invalid) const { return "an error"; }
  Text operator()(const Tensor &t) const { return describeTensor(t.extents); }
  Text operator()(Condition) const { return "a condition"; }
  Text operator()(const FileName &) const { return "a string"; }
  Text operator()(Word word) const {
    return word == Word::Affine ? "a geometry" : "a set of nodes";
  }
  Text operator()(Shape) const { return "a shape"; }
  Text operator()(const Basis &) const { return "a family with a degree"; }
  Text operator()(const Space &) const { return "a space"; }
  Text operator()(const Quadrature &) const { return "a quadrature rule"; }
  Text operator()(Layout) const { return "a layout"; }
  Text operator()(const Measure &) const { return "a measure"; }
  Text operator()(const Form &) const { return "a form"; }
  Text operator()(const Operation &operation) const {
    if (operation.kind != Operator::Kind::Form)
      return operation.kind == Operator::Kind::Matrix ? "an element matrix"
                                                      : "a diagonal";
    return operation.maker == "adjoint" ? "an adjoint" : "an interpolation";
  }
  Text operator()(const void *) const {
    return "a function without its arguments";
  }
};

} // namespace

llvm::SmallVector<Expr> scalarsOf(const Value &value) {
  llvm::SmallVector<Expr> scalars;
  if (const auto *tensor = std::get_if<Tensor>(&value))
    scalars.append(tensor->entries);
  else if (const auto *condition = std::get_if<Condition>(&value))
    scalars = {condition->expr};
  else if (const auto *operation = std::get_if<Operation>(&value))
    scalars = scalarsOf(operation->form);
  else if (const auto *form = std::get_if<Form>(&value))
    for (const Form::Part &part : form->parts)
      scalars.push_back(part.integrand);
  return scalars;
}

std::string describeTensor(llvm::ArrayRef<int> extents) {
  return "a " + tensorNoun(extents, /*isPlural=*/false);
}

std::string describe(const Value &value) {
  return std::visit(Describer(), value);
}

std::string describe(const Value &a, const Value &b) {
  const auto *first = std::get_if<Tensor>(&a);
  const auto *second = std::get_if<Tensor>(&b);
  if (first && second && first->extents == second->extents)
    return "two " + tensorNoun(first->extents, /*isPlural=*/true);
  return describe(a) + " and " + describe(b);
}

} // namespace nekc::frontend
