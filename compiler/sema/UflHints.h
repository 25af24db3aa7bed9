// What to write in place of the names of UFL, the form language of FEniCS.

#ifndef NEKC_SEMA_UFLHINTS_H
#define NEKC_SEMA_UFLHINTS_H

#include "llvm/ADT/StringRef.h"

namespace nekc::frontend {

/// ", which is UFL's; write `max`" and the like, or nothing if the name is none
/// of UFL's.
std::string uflHint(llvm::StringRef name);

} // namespace nekc::frontend

#endif // NEKC_SEMA_UFLHINTS_H
