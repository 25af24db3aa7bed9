#include "irgen/IRGen.h"

#include "irgen/KernelBuilder.h"

using namespace nekc;
using nir::KernelRole;

static bool hasNodes(const std::optional<Element> &element) {
  return element && (element->family == Family::Lagrange ||
                     element->family == Family::Points);
}

mlir::OwningOpRef<mlir::ModuleOp> nekc::generateIR(mlir::MLIRContext &context,
                                                   const Program &program,
                                                   llvm::StringRef prefix) {
  context.loadDialect<nir::NirDialect, mlir::func::FuncDialect>();
  mlir::OwningOpRef module =
      mlir::ModuleOp::create(mlir::UnknownLoc::get(&context));
  auto builder = mlir::OpBuilder::atBlockEnd(module->getBody());
  llvm::StringMap<mlir::Location> defined;
  bool clash = false;

  auto addKernel = [&](const llvm::Twine &name, const SourcePosition &position,
                       KernelRole role, size_t subject, size_t block,
                       size_t part = 0) {
    mlir::Location location = mlir::FileLineColLoc::get(
        &context, position.file, position.line, position.column);
    std::string symbol = (prefix + "_" + name).str();
    if (auto [first, isNew] = defined.try_emplace(symbol, location); !isNew) {
      mlir::InFlightDiagnostic error = mlir::emitError(location);
      error << "two kernels would both be called `" << symbol
            << "`; rename one of their parts";
      error.attachNote(first->second) << "the other one comes from here";
      clash = true;
    }
    nir::KernelInfo info;
    info.role = role;
    info.subject = static_cast<int>(subject);
    info.block = static_cast<int>(block);
    info.part = static_cast<int>(part);
    return KernelBuilder(
        program,
        mlir::func::FuncOp::create(builder, location, symbol,
                                   builder.getFunctionType({}, {})),
        info);
  };

  for (auto [index, op] : llvm::enumerate(program.operators))
    for (auto [number, part] : llvm::enumerate(op.parts))
      addKernel(program.nameOf(op, part) + "_apply", op.position,
                KernelRole::Apply, index, part.block, number)
          .buildApply(op, part);

  for (auto [index, block] : llvm::enumerate(program.blocks)) {
    addKernel(block.name + "_jacobian", block.position, KernelRole::Jacobian, 0,
              index)
        .buildJacobian();
    for (auto [space, element] : llvm::enumerate(block.elements))
      if (hasNodes(element))
        addKernel(program.spaces[space] + "_" + block.name + "_nodes",
                  block.position, KernelRole::Nodes, space, index)
            .buildNodes(element.value());
  }
  if (clash)
    return nullptr;
  return module;
}
