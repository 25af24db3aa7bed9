// LLVM's back end for the CPU: from LLVM IR to machine code.

#include "driver/Codegen.h"

#include "driver/Machine.h"
#include "driver/VectorMath.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace nekc {

/// Kernels arrive vectorised, unrolled and scheduled. LLVM's usual pipeline
/// would take several times as long, and undo some of that.
static constexpr StringLiteral kPasses =
    "function(sroa,early-cse,simplifycfg,loop-mssa(loop-rotate,licm),"
    "simplifycfg)";

namespace {

/// Strength reduction takes a quarter of the compile time, only to give each
/// address a counter of its own, most of which then spill.
struct WithoutStrengthReduction : OptPassGate {
  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef pass, StringRef) const override {
    return pass != "Loop Strength Reduction";
  }
};

} // namespace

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
}

void optimize(Module &module, const Cpu &cpu) {
  std::unique_ptr<TargetMachine> machine = createTargetMachine(cpu);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  module.setPICLevel(PICLevel::BigPIC);
  useVectorMath(module, cpu);
  for (Function &function : module)
    if (!function.isDeclaration())
      bindToCpu(function, cpu, *machine);
  allowContraction(module);
  runPasses(module, *machine, kPasses);
}

std::string emitMachineCode(Module &module, const Cpu &cpu,
                            CodeGenFileType type) {
  static WithoutStrengthReduction gate;
  module.getContext().setOptPassGate(gate);
  return emitCode(module, *createTargetMachine(cpu), type);
}

} // namespace nekc
