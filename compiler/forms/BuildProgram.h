// From declarations to a program.

#ifndef NEKC_FORMS_BUILDPROGRAM_H
#define NEKC_FORMS_BUILDPROGRAM_H

#include "syntax/Sources.h"

namespace nekc::frontend {

/// Evaluates the declarations once per block. `only` names the operators to
/// check and compile; all, if it is empty.
std::optional<Program> check(llvm::ArrayRef<Declaration> declarations,
                             llvm::ArrayRef<std::string> only, Sources &sources,
                             Diagnostics &diagnostics);

} // namespace nekc::frontend

#endif // NEKC_FORMS_BUILDPROGRAM_H
