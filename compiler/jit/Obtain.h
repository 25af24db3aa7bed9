// An object for this machine, from the cache or else from the compiler.

#ifndef NEKC_JIT_OBTAIN_H
#define NEKC_JIT_OBTAIN_H

#include "jit/Cache.h"
#include "jit/Request.h"

namespace nekc::jit {

struct Obtained {
  CacheEntry entry;
  bool wasCached = false;
};

/// The source is `text`, or without one the request's file. A cache that cannot
/// be used is only a warning.
llvm::Expected<Obtained> obtain(Request request,
                                std::optional<llvm::StringRef> text,
                                llvm::raw_ostream &diagnostics);

} // namespace nekc::jit

#endif // NEKC_JIT_OBTAIN_H
