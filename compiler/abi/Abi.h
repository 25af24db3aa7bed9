// What an object offers its callers. Descriptor and header are made from this.

#ifndef NEKC_ABI_ABI_H
#define NEKC_ABI_ABI_H

#include "backend/cpu/Cpu.h"
#include "backend/cuda/GpuImage.h"
#include "dialect/KernelInfo.h"
#include "program/Program.h"
#include "tuning/Knobs.h"

#include "llvm/Support/Error.h"

namespace nekc {

/// An object for several CPUs has one of these for each. They differ only in
/// `cpu`, and in the operators' kernels for it.
struct Abi {
  std::string prefix;
  Program program;
  bool singlePrecision = false;
  /// Where the operators run. The geometry's kernels are always for the CPU.
  std::vector<Target> targets;
  Cpu cpu;
  std::vector<nir::KernelInfo> cpuKernels;
  std::vector<Gpu> gpus;
  std::vector<nir::KernelInfo> gpuKernels;
  GpuImage gpuImage;

  std::string descriptorSymbol() const { return prefix + "_module"; }
  std::string imageSymbol() const { return prefix + "_cuda_image"; }
  int64_t valueBytes() const { return singlePrecision ? 4 : 8; }

  const std::vector<nir::KernelInfo> &kernels(Target target) const {
    return target == Target::Cpu ? cpuKernels : gpuKernels;
  }

  /// Null where there is no such kernel. A jacobian kernel has no subject.
  const nir::KernelInfo *findKernel(Target target, nir::KernelRole role,
                                    size_t block,
                                    std::optional<size_t> subject = {}) const;

  /// The same, for the set-up or the apply kernel of an operator's part.
  const nir::KernelInfo *findKernelOfPart(Target target, nir::KernelRole role,
                                          size_t op, size_t part) const;

  /// The indices of those that are not hidden.
  std::vector<size_t> visibleOperators() const;

  /// Of a space on a block; 0 where it does not exist there.
  int localDofs(size_t block, size_t space) const;

  /// Of these functions on a block, with all their components.
  int64_t localSize(size_t block, llvm::ArrayRef<int> functions) const;

  /// The rows times the columns of an element's matrix.
  int64_t matrixEntries(size_t block, const Operator &op) const {
    return localSize(block, op.outputs) * localSize(block, op.columns);
  }

  /// What a kernel's argument is called in C: in_u, param_mu, stored.
  std::string slotName(const nir::Slot &slot) const;
};

inline bool belongsToOperator(const nir::KernelInfo &kernel) {
  return kernel.role == nir::KernelRole::Apply ||
         kernel.role == nir::KernelRole::Setup;
}

/// Replaces what C does not allow in a name.
std::string makeIdentifier(llvm::StringRef text);

/// The prefix that was asked for, if it is valid, or else one from the path.
llvm::Expected<std::string>
choosePrefix(const std::optional<std::string> &requested, llvm::StringRef path);

} // namespace nekc

#endif // NEKC_ABI_ABI_H
