// The name of a compilation in the cache.

#ifndef NEKC_JIT_KEY_H
#define NEKC_JIT_KEY_H

#include "driver/Targets.h"
#include "jit/Inputs.h"
#include "jit/Request.h"

namespace nekc::jit {

/// Covers all that decides the object and is known beforehand: the main file,
/// the options, the processors, and the builds of nekc, LLVM and the CUDA
/// toolkit. The entry itself lists the other files.
std::string keyOf(const Request &request, const Targets &targets,
                  Inputs &inputs);

} // namespace nekc::jit

#endif // NEKC_JIT_KEY_H
