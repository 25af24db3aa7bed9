// Constructs NektarIR by calls, and compiles it to a function.

#include "builder/IRGenerator.h"

#include "builder/Draft.h"
#include "dialect/Tables.h"
#include "nek_jit.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace nekc;
using namespace nekc::ir;
using mlir::Value;
using Values = llvm::SmallVector<Value>;

static constexpr int kMaxFields = 1024;
static constexpr const char *kEntry = "kernel";

IRGenerator::IRGenerator(Shape shape) : draft(std::make_unique<Draft>(shape)) {}
IRGenerator::IRGenerator(IRGenerator &&) noexcept = default;
IRGenerator &IRGenerator::operator=(IRGenerator &&) noexcept = default;
IRGenerator::~IRGenerator() = default;

static ir::Block addInput(Draft &draft, const Entries &entries, int fields) {
  if (fields < 1 || fields > kMaxFields)
    throw Error("a block has 1 to " + std::to_string(kMaxFields) + " fields");
  nir::BlockType type =
      draft.typeOf(draft.builder.namedType("in", 0, fields), entries);
  return draft.accept(
      nir::BlockFromMemrefOp::create(draft.builder, type,
                                     draft.addArray(type, /*isOutput=*/false)),
      entries);
}

ir::Block IRGenerator::input(const Element &element, int fields) {
  return addInput(*draft, element, fields);
}

ir::Block IRGenerator::input(const Rule &rule, int fields) {
  return addInput(*draft, rule, fields);
}

ir::Block IRGenerator::inputPerElement(int fields) {
  return addInput(*draft, {}, fields);
}

void IRGenerator::output(Block block) {
  Value value = draft->valueOf(block);
  nir::MaterializeInDestinationOp::create(
      draft->builder, value,
      draft->addArray(nir::blockType(value), /*isOutput=*/true));
}

ir::Block IRGenerator::field(Block block, int index) {
  Value value = draft->valueOf(block);
  nir::BlockType type = nir::blockType(value);
  if (index < 0 || index >= type.getFieldCount())
    throw Error("the block has no field " + std::to_string(index));
  return draft->accept(nir::SelectFieldOp::create(
                           draft->builder, type.withField(index), value, index),
                       draft->entriesOf(block));
}

ir::Block IRGenerator::evaluate(Block dofs, const Rule &rule, int direction) {
  return draft->accept(
      draft->builder.evaluate(draft->valueOf(dofs), draft->elementOf(dofs),
                              direction, draft->checked(rule))[0],
      rule);
}

ir::Block IRGenerator::integrate(Block values, const Element &element,
                                 int direction) {
  Value value = draft->valueOf(values);
  return draft->accept(draft->builder.integrate(
                           draft->typeOf(nir::blockType(value), element), value,
                           element, direction, draft->ruleOf(values)),
                       element);
}

ir::Block IRGenerator::pointwise(const Rule &rule, Scalar value) {
  nir::BlockType type = draft->typeOf(draft->builder.namedType("f"), rule);
  const algebra::Expr root = draft->exprOf(value);
  draft->requirePointsOf(rule, root);
  return draft->accept(draft->builder.pointwise(draft->graph, type, root)[0],
                       rule);
}

Scalar IRGenerator::at(Block block) {
  if (std::holds_alternative<Element>(draft->entriesOf(block)))
    throw Error("DoFs have no value at a point; evaluate them first");
  return draft->scalarOf(draft->graph.operand(draft->valueOf(block)),
                         draft->entriesOf(block));
}

Scalar IRGenerator::weight(const Rule &rule) {
  if (draft->checked(rule).family == PointFamily::Nodes)
    throw Error("nodes have no weights");
  return draft->scalarOf(draft->builder.weight(draft->graph, rule), rule);
}

ir::Block IRGenerator::add(Block a, Block b) {
  if (draft->entriesOf(a) != draft->entriesOf(b))
    throw Error("the terms have different elements or rules");
  Values terms = {draft->valueOf(a), draft->valueOf(b)};
  return draft->accept(draft->builder.sum(terms[0].getType(), terms),
                       draft->entriesOf(a));
}

ir::Block IRGenerator::inverseMass(Block dofs, Block volume) {
  const Element &element = draft->elementOf(dofs);
  return draft->accept(draft->builder.inverseMass(draft->valueOf(dofs), element,
                                                  draft->valueOf(volume)),
                       element);
}

namespace {

/// The operands of a shorthand operation under one rule.
class Operands {
public:
  Operands(Draft &draft, const Rule &rule) : draft(draft), rule(rule) {
    if (!isProduct(draft.checked(rule)))
      throw Error("this operation needs a Gauss or Lobatto rule on the cell");
  }

  Values bases(const Element &element) {
    if (!toProductModes(draft.checked(element)).empty())
      throw Error("this operation needs a product basis; use evaluate and "
                  "integrate for this element");
    return perDirection([&](int direction) {
      return nir::buildTable(draft.builder,
                             factorTable(element, rule, direction));
    });
  }

  Values dmats() {
    return perDirection([&](int direction) {
      return nir::buildTable(draft.builder,
                             collocationDerivative(rule, direction));
    });
  }

  Values weights() {
    return perDirection([&](int direction) -> Value {
      const std::vector<double> values = nekc::weights(rule, direction);
      auto type = mlir::RankedTensorType::get(std::ssize(values),
                                              draft.builder.getF64Type());
      return mlir::arith::ConstantOp::create(
          draft.builder,
          mlir::DenseElementsAttr::get(type, llvm::ArrayRef(values)));
    });
  }

  Value geometry(ir::Block block) {
    const Entries &entries = draft.entriesOf(block);
    if (entries != Entries() && entries != Entries(rule))
      throw Error("the geometry must be per element, or at the rule's points");
    return draft.valueOf(block);
  }

private:
  Values perDirection(llvm::function_ref<Value(int)> build) const {
    return llvm::map_to_vector(llvm::seq(dimension(rule.shape)), build);
  }

  Draft &draft;
  const Rule &rule;
};

} // namespace

ir::Block IRGenerator::bwd(Block dofs, const Rule &rule) {
  Value value = draft->valueOf(dofs);
  Values bases = Operands(*draft, rule).bases(draft->elementOf(dofs));
  return draft->accept(
      nir::BwdOp::create(draft->builder,
                         draft->typeOf(nir::blockType(value), rule), value,
                         bases),
      rule);
}

ir::Block IRGenerator::iproduct(Block values, const Element &element,
                                Block jac) {
  Value value = draft->valueOf(values);
  Operands of(*draft, draft->ruleOf(values));
  Values bases = of.bases(element), weights = of.weights();
  return draft->accept(nir::IProductOp::create(
                           draft->builder,
                           draft->typeOf(nir::blockType(value), element), value,
                           bases, of.geometry(jac), weights, /*scale=*/nullptr),
                       element);
}

ir::Block IRGenerator::mass(Block dofs, const Rule &rule, Block jac) {
  Value value = draft->valueOf(dofs);
  Operands of(*draft, rule);
  Values bases = of.bases(draft->elementOf(dofs)), weights = of.weights();
  return draft->accept(nir::MassOp::create(draft->builder, value.getType(),
                                           value, bases, of.geometry(jac),
                                           weights, /*scale=*/nullptr),
                       draft->entriesOf(dofs));
}

ir::Block IRGenerator::helmholtz(Block dofs, const Rule &rule, Block jac,
                                 Block factors, double scale) {
  Value value = draft->valueOf(dofs);
  Operands of(*draft, rule);
  Values bases = of.bases(draft->elementOf(dofs)), dmats = of.dmats(),
         weights = of.weights();
  return draft->accept(
      nir::HelmholtzOp::create(draft->builder, value.getType(), value, bases,
                               dmats, of.geometry(jac), weights,
                               /*diffusion=*/nullptr, of.geometry(factors),
                               draft->builder.getF64FloatAttr(scale)),
      draft->entriesOf(dofs));
}

std::vector<ir::Block> IRGenerator::physDeriv(Block values, Block factors) {
  Value value = draft->valueOf(values);
  Operands of(*draft, draft->ruleOf(values));
  Values dmats = of.dmats();
  auto op = nir::PhysDerivOp::create(
      draft->builder,
      llvm::SmallVector<mlir::Type>(dmats.size(), value.getType()), value,
      dmats, of.geometry(factors));
  std::vector<Block> derivatives;
  for (Value derivative : op.getDerivatives())
    derivatives.push_back(draft->accept(derivative, draft->entriesOf(values)));
  return derivatives;
}

std::string IRGenerator::str() const { return draft->print(kEntry); }

Kernel IRGenerator::compile(const std::vector<std::string> &options) const {
  Kernel kernel;
  kernel.inputSizes = draft->sizes(/*ofOutputs=*/false);
  kernel.outputSizes = draft->sizes(/*ofOutputs=*/true);
  if (kernel.outputSizes.empty())
    throw Error("the function has no output");

  auto words = llvm::map_to_vector(
      options, [](const std::string &word) { return word.c_str(); });
  words.push_back(nullptr);
  nek_jit *jit = nullptr;
  if (nek_jit_compile("generated.mlir", str().c_str(), words.data(), &jit) !=
      NEK_SUCCESS)
    throw Error(nek_jit_diagnostics());
  kernel.code.reset(jit, nek_jit_destroy);
  kernel.entry = reinterpret_cast<Kernel::Function>(nek_jit_find(jit, kEntry));
  return kernel;
}
