// `nekc explain`: what the compiler chose for each kernel, and what it costs.

#ifndef NEKC_DRIVER_EXPLAIN_H
#define NEKC_DRIVER_EXPLAIN_H

#include "driver/Options.h"

#include "llvm/Support/Error.h"

namespace nekc {

llvm::Error explain(CompileOptions options, llvm::raw_ostream &out,
                    llvm::raw_ostream &diagnostics);

} // namespace nekc

#endif // NEKC_DRIVER_EXPLAIN_H
