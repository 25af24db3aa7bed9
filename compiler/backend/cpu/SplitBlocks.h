// Bounds the length of basic blocks.

#ifndef NEKC_BACKEND_CPU_SPLITBLOCKS_H
#define NEKC_BACKEND_CPU_SPLITBLOCKS_H

namespace llvm {
class Function;
} // namespace llvm

namespace nekc {

/// Cuts long blocks into pieces, since LLVM's back end takes quadratic time in
/// a block's length. That adds no machine instruction.
void splitLongBlocks(llvm::Function &function);

} // namespace nekc

#endif // NEKC_BACKEND_CPU_SPLITBLOCKS_H
