// LLVM's back end: from LLVM IR to machine code.

#include "driver/Codegen.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace nekc {

/// Kernels arrive vectorised, unrolled and scheduled. LLVM's usual pipeline
/// would take several times as long, and undo some of that.
static constexpr StringLiteral kPasses =
    "function(sroa,early-cse,simplifycfg,loop-mssa(licm))";

static void bindToCpu(Function &function, const Cpu &cpu,
                      const TargetMachine &machine) {
  function.addFnAttr("target-cpu", machine.getTargetCPU());
  function.addFnAttr("target-features", machine.getTargetFeatureString());
  function.addFnAttr("tune-cpu", cpu.name);
  // Without these, LLVM splits 512-bit vectors in two on most models.
  std::string bits = std::to_string(64 * cpu.width());
  function.addFnAttr("prefer-vector-width", bits);
  function.addFnAttr("min-legal-vector-width", bits);
  // Profilers and debuggers walk the stack by these tables.
  function.setUWTableKind(UWTableKind::Default);

  for (Instruction &instruction : instructions(function))
    if (isa<FPMathOperator>(instruction))
      instruction.setHasAllowContract(true);
}

static void runPasses(Module &module, TargetMachine &machine) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);

  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, getenv("T_PASSES") ? StringRef(getenv("T_PASSES")) : StringRef(kPasses)));
  passes.run(module, modules);
}

void optimize(Module &module, const Cpu &cpu) {
  std::unique_ptr<TargetMachine> machine = createTargetMachine(cpu);
  if (getenv("T_CL")) { const char *a[] = {"x"}; cl::ParseCommandLineOptions(1, a, "", nullptr, nullptr, "T_CL"); }
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  module.setPICLevel(PICLevel::BigPIC);
  for (Function &function : module)
    if (!function.isDeclaration())
      bindToCpu(function, cpu, *machine);
  runPasses(module, *machine);
}

std::string emitMachineCode(Module &module, const Cpu &cpu,
                            CodeGenFileType type) {
  std::unique_ptr<TargetMachine> machine = createTargetMachine(cpu);
  SmallString<0> code;
  raw_svector_ostream out(code);
  {
    // Assembly is flushed when its passes are destroyed.
    legacy::PassManager passes;
    machine->addPassesToEmitFile(passes, out, nullptr, type);
    passes.run(module);
  }
  return std::string(code);
}

} // namespace nekc
