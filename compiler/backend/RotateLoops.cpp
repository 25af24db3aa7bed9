// LLVM's loop-rotate, in time that is linear in the number of loops.

#include "backend/RotateLoops.h"

#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/MemorySSAUpdater.h"
#include "llvm/Transforms/Utils/LoopRotationUtils.h"

using namespace llvm;

namespace nekc {

PreservedAnalyses RotateLoopsPass::run(Loop &loop, LoopAnalysisManager &,
                                       LoopStandardAnalysisResults &results,
                                       LPMUpdater &) {
  // LLVM's default.
  constexpr unsigned kMaxHeaderSize = 16;
  MemorySSAUpdater memory(results.MSSA);
  if (!LoopRotation(
          &loop, &results.LI, &results.TTI, &results.AC, &results.DT,
          /*SE=*/nullptr, &memory,
          getBestSimplifyQuery(results, loop.getHeader()->getDataLayout()),
          /*RotationOnly=*/false, kMaxHeaderSize, /*IsUtilMode=*/false))
    return PreservedAnalyses::all();
  return getLoopPassPreservedAnalyses().preserve<MemorySSAAnalysis>();
}

} // namespace nekc
