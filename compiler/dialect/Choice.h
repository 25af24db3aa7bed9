// A choice that was made for one kernel overrides a pass's option for all.

#ifndef NEKC_DIALECT_CHOICE_H
#define NEKC_DIALECT_CHOICE_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"

namespace nekc::nir {

/// The kernel's attribute, such as `nir.cut`, or without it `option`.
inline std::string getChoice(mlir::Operation *kernel, llvm::StringRef attribute,
                             const std::string &option) {
  auto given = kernel->getAttrOfType<mlir::StringAttr>(attribute);
  return given ? given.str() : option;
}

inline int64_t getChoice(mlir::Operation *kernel, llvm::StringRef attribute,
                         int64_t option) {
  auto given = kernel->getAttrOfType<mlir::IntegerAttr>(attribute);
  return given ? given.getValue().getSExtValue() : option;
}

} // namespace nekc::nir

#endif // NEKC_DIALECT_CHOICE_H
