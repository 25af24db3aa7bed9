// What an object offers its callers. Descriptor and header are made from this.

#ifndef NEKC_DRIVER_ABI_H
#define NEKC_DRIVER_ABI_H

#include "dialect/KernelInfo.h"
#include "frontend/Program.h"

#include "llvm/Support/Error.h"

namespace nekc {

struct Abi {
  std::string prefix;
  Program program;
  std::vector<nir::KernelInfo> kernels;
  std::vector<std::string> cpuFeatures;

  std::string descriptorSymbol() const { return prefix + "_module"; }

  /// Null where there is no such kernel. A jacobian kernel has no subject.
  const nir::KernelInfo *findKernel(nir::KernelRole role, size_t block,
                                    std::optional<size_t> subject = {}) const;

  /// Of a space on a block; 0 where it does not exist there.
  int localDofs(size_t block, size_t space) const;

  /// What a kernel's argument is called in C: in_u, param_mu, stored.
  std::string slotName(const nir::Slot &slot) const;
};

/// The prefix that was asked for, if it is valid, or else one from the path.
llvm::Expected<std::string>
choosePrefix(const std::optional<std::string> &requested, llvm::StringRef path);

} // namespace nekc

#endif // NEKC_DRIVER_ABI_H
