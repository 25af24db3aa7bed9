// A program as text, for `--emit program`. Nothing reads it back.

#ifndef NEKC_PROGRAM_PRINT_H
#define NEKC_PROGRAM_PRINT_H

#include "program/Program.h"

#include "llvm/Support/raw_ostream.h"

namespace nekc {

/// The first line of every printed program.
inline constexpr llvm::StringLiteral kProgramHeading = "# nekc program\n";

void print(const Program &program, llvm::raw_ostream &out);

} // namespace nekc

#endif // NEKC_PROGRAM_PRINT_H
