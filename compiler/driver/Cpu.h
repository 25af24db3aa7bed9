// The processor that kernels are compiled for.

#ifndef NEKC_DRIVER_CPU_H
#define NEKC_DRIVER_CPU_H

#include "llvm/Support/Error.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace nekc {

struct Cpu {
  /// LLVM's name for the model, by which instructions are scheduled.
  std::string name;
  /// All the extensions of x86-64 that the code may use.
  std::vector<std::string> features;

  bool has(llvm::StringRef feature) const;

  /// Doubles in a vector register.
  int width() const;
};

/// `name` is "native", or one of LLVM's.
llvm::Expected<Cpu> findCpu(llvm::StringRef name);

/// Makes position-independent code.
std::unique_ptr<llvm::TargetMachine> createTargetMachine(const Cpu &cpu);

} // namespace nekc

#endif // NEKC_DRIVER_CPU_H
