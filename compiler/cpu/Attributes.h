// What the CPU schedule tells LLVM's back end about a kernel.

#ifndef NEKC_CPU_ATTRIBUTES_H
#define NEKC_CPU_ATTRIBUTES_H

#include "llvm/ADT/StringRef.h"

namespace nekc::cpu {

/// Marks a function whose blocks are long because they repeat the same work for
/// many components. Scheduling such a block as a whole gains nothing.
inline constexpr llvm::StringLiteral kManyComponents = "nekc-many-components";

} // namespace nekc::cpu

#endif // NEKC_CPU_ATTRIBUTES_H
