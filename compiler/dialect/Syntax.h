// The pieces of syntax that types, attributes and operations share.

#ifndef NEKC_DIALECT_SYNTAX_H
#define NEKC_DIALECT_SYNTAX_H

#include "dialect/Nir.h"

#include "mlir/IR/OpImplementation.h"

namespace nekc::nir {

/// `Key:`
mlir::ParseResult parseKey(mlir::AsmParser &parser, llvm::StringRef key);

mlir::ParseResult parseCell(mlir::AsmParser &parser, Shape &cell);
mlir::ParseResult parseBool(mlir::AsmParser &parser, bool &value);

/// `Fields: [u, v]`
mlir::ParseResult parseFields(mlir::AsmParser &parser,
                              llvm::SmallVectorImpl<mlir::StringAttr> &fields);
void printFields(mlir::AsmPrinter &printer, BlockType type);

/// `Basis: (modified, modified)` or `Quadrature: (gll, radau)`
mlir::ParseResult parseKinds(mlir::AsmParser &parser,
                             llvm::SmallVectorImpl<Kind> &kinds);
void printKinds(mlir::AsmPrinter &printer, BlockType type);

} // namespace nekc::nir

#endif // NEKC_DIALECT_SYNTAX_H
