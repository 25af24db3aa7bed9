// From a .nek file to a checked program.

#ifndef NEKC_FORMS_READPROGRAM_H
#define NEKC_FORMS_READPROGRAM_H

#include "program/Program.h"
#include "syntax/SourceOptions.h"

#include "llvm/Support/raw_ostream.h"

namespace nekc {

/// Reads, parses and checks. Errors go to `errors`, with their source lines.
/// `dependencies` receives the path of each file that was read.
std::optional<Program> readProgram(const SourceOptions &options,
                                   llvm::raw_ostream &errors,
                                   std::vector<std::string> &dependencies);

/// Parses one file and prints its syntax tree. Returns whether it parsed.
bool printSyntaxTree(const SourceOptions &options, llvm::raw_ostream &out,
                     llvm::raw_ostream &errors);

} // namespace nekc

#endif // NEKC_FORMS_READPROGRAM_H
