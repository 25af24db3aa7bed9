// LLVM's back end for the CPU: from LLVM IR to machine code.

#include "backend/cpu/Codegen.h"

#include "backend/Machine.h"
#include "backend/cpu/MergeObjects.h"
#include "backend/cpu/SplitBlocks.h"
#include "backend/cpu/VectorMath.h"
#include "cpu/Attributes.h"
#include "support/Parallel.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace nekc {

/// Kernels arrive vectorised, unrolled and scheduled. LLVM's usual pipeline
/// would take several times as long, and undo some of that.
static constexpr StringLiteral kPasses =
    "globaldce,function(sroa,early-cse,simplifycfg,"
    "loop-mssa(rotate-loops,licm),simplifycfg)";

namespace {

/// Strength reduction takes a quarter of the compile time, only to give each
/// address a counter of its own, most of which then spill. x86's second
/// scheduler takes a tenth, to reorder what the processor reorders anyway.
struct WithoutIdlePasses : OptPassGate {
  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef pass, StringRef) const override {
    return pass != "Loop Strength Reduction" &&
           pass != "Post RA top-down list latency scheduler";
  }
};

/// For each repeat that it removes, machine CSE visits all uses of a register.
struct ForLongKernels : WithoutIdlePasses {
  bool shouldRunPass(StringRef pass, StringRef code) const override {
    return pass != "machine-cse" &&
           WithoutIdlePasses::shouldRunPass(pass, code);
  }
};

} // namespace

static void bindToCpu(llvm::Function &function, const Cpu &cpu,
                      const TargetMachine &machine) {
  function.addFnAttr("target-cpu", machine.getTargetCPU());
  function.addFnAttr("target-features", machine.getTargetFeatureString());
  if (cpu.architecture == Architecture::X86) {
    function.addFnAttr("tune-cpu", cpu.name);
    // Without these, LLVM splits 512-bit vectors in two on most models.
    std::string bits = std::to_string(64 * cpu.width());
    function.addFnAttr("prefer-vector-width", bits);
    function.addFnAttr("min-legal-vector-width", bits);
  } else if (machine.getMCSubtargetInfo()->isCPUStringValid(cpu.name)) {
    function.addFnAttr("tune-cpu", cpu.name);
  }
  // Profilers and debuggers walk the stack by these tables.
  function.setUWTableKind(UWTableKind::Default);
}

/// Binds the module to its CPU, and tidies it for instruction selection.
static void optimize(Module &module, const Cpu &cpu, TargetMachine &machine) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  module.setPICLevel(PICLevel::BigPIC);
  useVectorMath(module, cpu);
  for (llvm::Function &function : module)
    if (!function.isDeclaration())
      bindToCpu(function, cpu, machine);
  allowContraction(module);
  runPasses(module, machine, kPasses);
}

static std::string emitMachineCode(Module &module, TargetMachine &machine,
                                   CodeGenFileType type) {
  static WithoutIdlePasses usualGate;
  static ForLongKernels longGate;
  bool isLong = false;
  for (llvm::Function &function : module)
    if (function.hasFnAttribute(cpu::kManyComponents)) {
      splitLongBlocks(function);
      isLong = true;
    }
  module.getContext().setOptPassGate(isLong ? longGate : usualGate);
  return emitCode(module, machine, type);
}

static Expected<std::string> emitObject(ArrayRef<CpuModule> modules,
                                        ThreadPoolInterface &threads,
                                        StringMap<RegisterUse> *registers) {
  // The largest start first, so that the threads end together.
  auto order = to_vector(seq(modules.size()));
  const auto sizes = map_to_vector(modules, [](const CpuModule &code) {
    return code.module->getInstructionCount();
  });
  std::ranges::sort(order, std::greater(),
                    [&](size_t index) { return sizes[index]; });

  std::vector<std::string> objects(modules.size());
  std::vector<StringMap<RegisterUse>> uses(modules.size());
  if (Error error = forEachInParallel(threads, order.size(), [&](size_t turn) {
        const size_t index = order[turn];
        const auto &[cpu, module] = modules[index];
        if (registers)
          recordRegisterUse(module->getContext(), uses[index]);
        std::unique_ptr<TargetMachine> machine = createTargetMachine(cpu);
        optimize(*module, cpu, *machine);
        objects[index] =
            emitMachineCode(*module, *machine, CodeGenFileType::ObjectFile);
        return Error::success();
      }))
    return error;
  for (const StringMap<RegisterUse> &ofModule : uses)
    for (const auto &[symbol, use] : ofModule)
      registers->try_emplace(symbol, use);
  return mergeObjects(objects);
}

/// Only bitcode takes a module to another context.
static std::unique_ptr<Module> copyTo(LLVMContext &context,
                                      const Module &module) {
  std::string bitcode;
  raw_string_ostream out(bitcode);
  WriteBitcodeToFile(module, out, /*ShouldPreserveUseListOrder=*/true);
  return cantFail(parseBitcodeFile({bitcode, module.getName()}, context));
}

Expected<std::string> emitCpuCode(ArrayRef<CpuModule> modules, CpuCode kind,
                                  ThreadPoolInterface &threads,
                                  StringMap<RegisterUse> *registers) {
  if (kind == CpuCode::Object)
    return emitObject(modules, threads, registers);

  LLVMContext context;
  Module whole(modules.front().module->getName(), context);
  for (const auto &[cpu, module] : modules) {
    optimize(*module, cpu, *createTargetMachine(cpu));
    if (Linker::linkModules(whole, copyTo(context, *module)))
      return createStringError("the passes left kernels that do not link");
  }
  if (kind == CpuCode::LLVM)
    return print(whole);
  return emitMachineCode(whole, *createTargetMachine(modules.front().cpu),
                         CodeGenFileType::AssemblyFile);
}

} // namespace nekc
