// The parts of the CUDA toolkit that nekc uses, found at run time.

#ifndef NEKC_BACKEND_CUDA_TOOLKIT_H
#define NEKC_BACKEND_CUDA_TOOLKIT_H

#include "llvm/Support/Error.h"

#include <optional>

namespace nekc {

/// Paths of files that exist.
struct Toolkit {
  std::string ptxas;
  std::string fatbinary;
  std::string libdevice;
};

/// Takes the first that is given of `folder`, CUDA_HOME, CUDA_PATH, the toolkit
/// of a ptxas on the PATH, and /usr/local/cuda.
llvm::Expected<Toolkit> findToolkit(const std::optional<std::string> &folder);

} // namespace nekc

#endif // NEKC_BACKEND_CUDA_TOOLKIT_H
