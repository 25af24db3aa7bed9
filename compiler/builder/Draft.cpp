// The function that an `IRGenerator` is building.

#include "builder/Draft.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Verifier.h"

using namespace nekc;
using namespace nekc::ir;
using mlir::MemRefType;
using mlir::Value;
using mlir::func::FuncOp;
namespace LLVM = mlir::LLVM;

static FuncOp createFunction(mlir::MLIRContext &context) {
  context.loadDialect<nir::NirDialect, mlir::func::FuncDialect,
                      LLVM::LLVMDialect>();
  context.printOpOnDiagnostic(false);
  auto function = FuncOp::create(mlir::UnknownLoc::get(&context), "on_blocks",
                                 mlir::FunctionType::get(&context, {}, {}));
  function.setPrivate();
  return function;
}

Draft::Draft(Shape shape)
    : context(mlir::MLIRContext::Threading::DISABLED),
      function(createFunction(context)),
      builder(*function, shape, /*deformed=*/true), shape(shape) {
  builder.setInsertionPoint(mlir::func::ReturnOp::create(builder));
}

template <typename Entries>
static Entries checkOn(Shape shape, const Entries &entries) {
  if (entries.shape != shape)
    throw Error("the generator is for a " + std::string(name(shape)) +
                ", not a " + std::string(name(entries.shape)));
  if (std::optional<std::string> reason = whyInvalid(entries))
    throw Error(*reason);
  return entries;
}

Element Draft::checked(const Element &element) const {
  if (element.family == Family::Points)
    throw Error("values at points are described by their rule");
  return checkOn(shape, element);
}

Rule Draft::checked(const Rule &rule) const { return checkOn(shape, rule); }

nir::BlockType Draft::typeOf(nir::BlockType like,
                             const Entries &entries) const {
  if (const auto *element = std::get_if<Element>(&entries))
    return nir::dofType(like, checked(*element));
  if (const auto *rule = std::get_if<Rule>(&entries))
    return nir::pointsType(like, checked(*rule));
  return nir::perElementType(like);
}

const Draft::Named &Draft::find(Block block) const {
  if (block.owner != this || block.index >= blocks.size())
    throw Error("the block belongs to another generator");
  return blocks[block.index];
}

const Element &Draft::elementOf(Block block) const {
  if (const auto *element = std::get_if<Element>(&entriesOf(block)))
    return *element;
  throw Error("expected a block of DoFs");
}

const Rule &Draft::ruleOf(Block block) const {
  if (const auto *rule = std::get_if<Rule>(&entriesOf(block)))
    return *rule;
  throw Error("expected a block of values at points");
}

Block Draft::accept(Value result, Entries entries) {
  std::string message;
  const mlir::ScopedDiagnosticHandler handler(
      &context, [&](mlir::Diagnostic &error) { message = error.str(); });
  if (mlir::failed(mlir::verify(result.getDefiningOp()))) {
    result.getDefiningOp()->erase();
    throw Error(message);
  }
  blocks.push_back({result, std::move(entries)});
  return {this, blocks.size() - 1};
}

Value Draft::addArray(nir::BlockType type, bool isOutput) {
  auto array = MemRefType::get(
      {type.getFieldCount(), type.getElementCount(), nir::entryCount(type)},
      type.getElementType());
  (void)function->insertArgument(areOutputs.size(), array, {},
                                 builder.getLoc());
  areOutputs.push_back(isOutput);
  return function->getArguments().back();
}

std::vector<int64_t> Draft::sizes(bool ofOutputs) {
  std::vector<int64_t> sizes;
  for (auto [type, isOutput] :
       llvm::zip_equal(function->getArgumentTypes(), areOutputs))
    if (auto array = llvm::cast<MemRefType>(type); isOutput == ofOutputs)
      sizes.push_back(array.getDimSize(0) * array.getDimSize(2));
  return sizes;
}

Scalar Draft::scalarOf(algebra::Expr expr, const Entries &entries) {
  if (const auto *rule = std::get_if<Rule>(&entries))
    rulesOfExprs.emplace(expr, *rule);
  return {this, expr};
}

void Draft::requirePointsOf(const Rule &rule, algebra::Expr root) const {
  for (algebra::Expr expr : graph.reachable(root))
    if (auto found = rulesOfExprs.find(expr);
        found != rulesOfExprs.end() && found->second != rule)
      throw Error("the expression has values at the points of another rule");
}

algebra::Expr Draft::exprOf(Scalar scalar) {
  if (scalar.owner && scalar.owner != this)
    throw Error("the expression belongs to another generator");
  return scalar.owner ? scalar.node : graph.constant(scalar.number);
}

Scalar Draft::apply(algebra::Op op, llvm::ArrayRef<Scalar> operands) {
  const Scalar *variable =
      llvm::find_if(operands, [](const Scalar &a) { return a.owner; });
  if (variable == operands.end())
    return algebra::compute(
        op, llvm::map_to_vector(operands, [](Scalar a) { return a.number; }));
  Draft &draft = *variable->owner;
  return {&draft,
          draft.graph.apply(op, llvm::map_to_vector(operands, [&](Scalar a) {
                              return draft.exprOf(a);
                            }))};
}

/// A row-major memref of so many elements, at `data`.
static Value viewArray(mlir::ImplicitLocOpBuilder &builder, MemRefType type,
                       Value data, Value elements) {
  const mlir::Location location = builder.getLoc();
  auto constant = [&](int64_t value) -> Value {
    return LLVM::ConstantOp::create(builder, builder.getI64Type(), value);
  };
  Value fields = constant(type.getDimSize(0)),
        entries = constant(type.getDimSize(2));
  const mlir::LLVMTypeConverter converter(builder.getContext());
  // Two pointers, the offset, the sizes and the strides.
  Value descriptor = mlir::MemRefDescriptor::pack(
      builder, location, converter, type,
      {data, data, constant(0), fields, elements, entries,
       LLVM::MulOp::create(builder, elements, entries), entries, constant(1)});
  return mlir::UnrealizedConversionCastOp::create(builder, type, descriptor)
      .getResult(0);
}

std::string Draft::print(llvm::StringRef entry) {
  mlir::OwningOpRef module = mlir::ModuleOp::create(builder.getLoc());
  auto outer = mlir::ImplicitLocOpBuilder::atBlockEnd(builder.getLoc(),
                                                      module->getBody());
  outer.clone(**function);

  mlir::Type pointer = outer.getType<LLVM::LLVMPointerType>();
  auto caller = FuncOp::create(
      outer, entry,
      outer.getFunctionType({pointer, pointer, outer.getI64Type()}, {}));
  outer.setInsertionPointToEnd(caller.addEntryBlock());
  llvm::SmallVector<Value> arrays;
  // Of the inputs, and of the outputs.
  std::array<int32_t, 2> taken = {};
  for (auto [type, isOutput] :
       llvm::zip_equal(function->getArgumentTypes(), areOutputs)) {
    const unsigned list = isOutput ? 1 : 0;
    Value place =
        LLVM::GEPOp::create(outer, pointer, pointer, caller.getArgument(list),
                            llvm::ArrayRef<LLVM::GEPArg>{taken[list]++});
    arrays.push_back(viewArray(outer, llvm::cast<MemRefType>(type),
                               LLVM::LoadOp::create(outer, pointer, place),
                               caller.getArgument(2)));
  }
  mlir::func::CallOp::create(outer, *function, arrays);
  mlir::func::ReturnOp::create(outer);

  std::string text;
  llvm::raw_string_ostream out(text);
  module->print(out);
  return text;
}
