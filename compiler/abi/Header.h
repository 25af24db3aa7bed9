// The C headers that go beside an object.

#ifndef NEKC_ABI_HEADER_H
#define NEKC_ABI_HEADER_H

#include "abi/Abi.h"

#include "llvm/Support/VirtualFileSystem.h"

namespace nekc {

inline constexpr llvm::StringLiteral kRuntimeHeaderName = "nek_module.h";

/// What a header declares for the CPU, for other languages to declare too.
struct Declarations {
  struct Size {
    std::string name;
    SourcePosition position;
    int64_t value;
  };
  struct Kernel {
    std::string name;
    SourcePosition position;
    /// With the arguments of all the variants.
    nir::KernelInfo info;
  };

  std::vector<Size> sizes;
  std::vector<Kernel> kernels;
};

Declarations listDeclarations(llvm::ArrayRef<Abi> variants,
                              llvm::vfs::FileSystem &files);

/// The text of the header that every generated one includes.
llvm::StringRef runtimeHeader();

/// Whether a header with this name, in a folder on the include path, would be
/// found in place of libnek's own or of one that those include.
bool hidesIncludedHeader(llvm::StringRef name);

/// Declares the descriptor and the kernels, in C99 that is also C++. Fails
/// where two things would have the same name.
llvm::Expected<std::string> generateHeader(llvm::ArrayRef<Abi> variants,
                                           llvm::vfs::FileSystem &files,
                                           llvm::raw_ostream &diagnostics);

} // namespace nekc

#endif // NEKC_ABI_HEADER_H
