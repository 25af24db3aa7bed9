// The rule that tells Make or Ninja what an output was made from.

#ifndef NEKC_DRIVER_DEPFILE_H
#define NEKC_DRIVER_DEPFILE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace nekc {

/// `inputs` starts with the main file. Fails for a path that has no spelling
/// which both tools read.
llvm::Expected<std::string> generateDepfile(llvm::StringRef target,
                                            llvm::ArrayRef<std::string> inputs);

} // namespace nekc

#endif // NEKC_DRIVER_DEPFILE_H
