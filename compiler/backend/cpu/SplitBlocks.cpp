// Bounds the length of basic blocks.

#include "backend/cpu/SplitBlocks.h"

#include "llvm/IR/Function.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace nekc {

static constexpr size_t kPiece = 500;

/// LLVM would merge the blocks around a plain branch again, so this one is an
/// empty `asm goto`.
static void splitBefore(Instruction &instruction) {
  BasicBlock *block = instruction.getParent();
  BasicBlock *rest = block->splitBasicBlock(&instruction);
  auto *type = FunctionType::get(Type::getVoidTy(block->getContext()),
                                 /*isVarArg=*/false);
  auto *nothing = InlineAsm::get(type, "", "", /*hasSideEffects=*/true);
  ReplaceInstWithInst(block->getTerminator(),
                      CallBrInst::Create(type, nothing, rest, {}, {}));
}

void splitLongBlocks(Function &function) {
  SmallVector<Instruction *> starts;
  for (BasicBlock &block : function) {
    auto body = make_range(block.getFirstNonPHIOrDbgOrAlloca(), block.end());
    for (auto [index, instruction] : enumerate(body))
      if ((index + 1) % kPiece == 0)
        starts.push_back(&instruction);
  }
  // From the end, so that each instruction moves once.
  for (Instruction *start : reverse(starts))
    splitBefore(*start);
}

} // namespace nekc
