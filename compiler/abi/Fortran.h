// The Fortran module that can go beside an object.

#ifndef NEKC_ABI_FORTRAN_H
#define NEKC_ABI_FORTRAN_H

#include "abi/Header.h"

namespace nekc {

/// The header's descriptor, sizes and CPU kernels, over libnek's own module.
/// Fails where a name that suits C does not suit Fortran.
llvm::Expected<std::string> generateFortran(llvm::ArrayRef<Abi> variants,
                                            llvm::vfs::FileSystem &files,
                                            llvm::raw_ostream &diagnostics);

} // namespace nekc

#endif // NEKC_ABI_FORTRAN_H
