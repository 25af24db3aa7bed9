// LLVM's loop-rotate, in time that is linear in the number of loops.

#ifndef NEKC_BACKEND_ROTATELOOPS_H
#define NEKC_BACKEND_ROTATELOOPS_H

#include "llvm/Transforms/Scalar/LoopPassManager.h"

namespace nekc {

/// For each loop that LLVM's pass rotates, it walks the outermost loop around
/// it to update scalar evolution. That is a whole kernel, and no pass beside
/// this one asks for scalar evolution, so there is nothing to update.
struct RotateLoopsPass : llvm::PassInfoMixin<RotateLoopsPass> {
  static llvm::PreservedAnalyses run(llvm::Loop &loop,
                                     llvm::LoopAnalysisManager &,
                                     llvm::LoopStandardAnalysisResults &results,
                                     llvm::LPMUpdater &);
};

} // namespace nekc

#endif // NEKC_BACKEND_ROTATELOOPS_H
