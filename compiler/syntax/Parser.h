// From tokens to a syntax tree, by recursive descent.

#ifndef NEKC_SYNTAX_PARSER_H
#define NEKC_SYNTAX_PARSER_H

#include "syntax/Diagnostics.h"
#include "syntax/Syntax.h"

namespace nekc::frontend {

/// The declarations that parse. Each of the others gives one error.
std::vector<Declaration> parseFile(llvm::StringRef text,
                                   Diagnostics &diagnostics);

/// Parses the NAME=VALUE of a -D as a const.
std::optional<Declaration> parseDefinition(llvm::StringRef text,
                                           Diagnostics &diagnostics);

} // namespace nekc::frontend

#endif // NEKC_SYNTAX_PARSER_H
