// The steps that are the same for all of LLVM's targets.

#include "backend/Machine.h"

#include "backend/RotateLoops.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace nekc {

void allowContraction(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (isa<FPMathOperator>(instruction))
        instruction.setHasAllowContract(true);
}

void runPasses(Module &module, TargetMachine &machine, StringRef pipeline) {
  PipelineTuningOptions tuning;
  tuning.LoopUnrolling = tuning.LoopInterleaving = false;
  tuning.LoopVectorization = tuning.SLPVectorization = false;

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  builder.registerPipelineParsingCallback(
      [](StringRef name, LoopPassManager &passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (name != "rotate-loops")
          return false;
        passes.addPass(RotateLoopsPass());
        return true;
      });

  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

std::string print(const Module &module) {
  std::string text;
  raw_string_ostream(text) << module;
  return text;
}

std::string emitCode(Module &module, TargetMachine &machine,
                     CodeGenFileType type) {
  SmallString<0> code;
  raw_svector_ostream out(code);
  {
    // Assembly is flushed when its passes are destroyed.
    legacy::PassManager passes;
    machine.addPassesToEmitFile(passes, out, nullptr, type);
    passes.run(module);
  }
  return std::string(code);
}

} // namespace nekc
