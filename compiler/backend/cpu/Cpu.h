// The processors that kernels are compiled for.

#ifndef NEKC_BACKEND_CPU_CPU_H
#define NEKC_BACKEND_CPU_CPU_H

#include "llvm/Support/Error.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace nekc {

enum class Architecture : uint8_t { X86, AArch64 };

struct Cpu {
  Architecture architecture = Architecture::X86;
  /// LLVM's name for the model, by which instructions are scheduled.
  std::string name;
  /// All the extensions of the architecture's baseline that the code may use.
  std::vector<std::string> features;

  bool has(llvm::StringRef feature) const;

  /// Doubles in a vector register.
  int width() const;

  /// Whether this process has its architecture, if not all of its features.
  bool isLikeHost() const;

  /// As GNU's cross tools start their names: "aarch64-linux-gnu".
  llvm::StringRef triple() const;
};

/// The name of the CPU whose code runs on any machine like this one.
llvm::StringRef baselineCpuName();

/// `name` is "native", "armv8-a", or one of LLVM's for x86-64 or AArch64.
llvm::Expected<Cpu> findCpu(llvm::StringRef name);

/// Takes names with commas between them. Each of the results has the features
/// of the one before it, and more.
llvm::Expected<std::vector<Cpu>> findCpus(llvm::StringRef names);

/// Makes position-independent code.
std::unique_ptr<llvm::TargetMachine> createTargetMachine(const Cpu &cpu);

} // namespace nekc

#endif // NEKC_BACKEND_CPU_CPU_H
