// Scalar functions of whole vectors, from glibc's libmvec.

#ifndef NEKC_BACKEND_CPU_VECTORMATH_H
#define NEKC_BACKEND_CPU_VECTORMATH_H

#include "backend/cpu/Cpu.h"

namespace llvm {
class Module;
} // namespace llvm

namespace nekc {

/// `-lm` links it where it is needed.
inline constexpr const char *kVectorMathLibrary = "libmvec.so.1";

/// Whether kernels for this CPU may need that library.
bool hasVectorMath(const Cpu &cpu);

/// Sends calls such as `llvm.exp.v4f64` and `lanewise.erf.v8f32` to libmvec, if
/// the CPU has AVX2. Those that remain call libm once for each lane.
void useVectorMath(llvm::Module &module, const Cpu &cpu);

} // namespace nekc

#endif // NEKC_BACKEND_CPU_VECTORMATH_H
