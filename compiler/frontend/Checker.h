// From declarations to a program.

#ifndef NEKC_FRONTEND_CHECKER_H
#define NEKC_FRONTEND_CHECKER_H

#include "frontend/Sources.h"

namespace nekc::frontend {

/// Evaluates the declarations once per block. `only` names the operators to
/// check and compile; all, if it is empty.
std::optional<Program> check(llvm::ArrayRef<Declaration> declarations,
                             llvm::ArrayRef<std::string> only, Sources &sources,
                             Diagnostics &diagnostics);

} // namespace nekc::frontend

#endif // NEKC_FRONTEND_CHECKER_H
