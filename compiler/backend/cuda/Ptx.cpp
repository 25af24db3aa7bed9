// LLVM's back end for NVIDIA GPUs: from LLVM IR to PTX.

#include "backend/cuda/Ptx.h"

#include "backend/Machine.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/Internalize.h"

#include <mutex>

using namespace llvm;

namespace nekc {

static std::unique_ptr<TargetMachine> createTargetMachine(const Gpu &gpu) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    // An address in shared memory then takes one register, not two.
    StringRef flag = "nvptx-short-ptr";
    cl::getRegisteredOptions()[flag]->addOccurrence(0, flag, "true");
  });

  Triple triple("nvptx64-nvidia-cuda");
  std::string ignored;
  const Target *target = TargetRegistry::lookupTarget(triple, ignored);
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, gpu.name(), "+ptx" + std::to_string(gpu.ptxVersion),
      TargetOptions(), std::nullopt, std::nullopt,
      CodeGenOptLevel::Aggressive));
}

static bool needsLibdevice(const Module &module) {
  return any_of(module, [](const Function &function) {
    return function.isDeclaration() && function.getName().starts_with("__nv_");
  });
}

static Error linkLibdevice(Module &module, const std::string &path) {
  auto file = MemoryBuffer::getFile(path);
  if (!file)
    return createFileError(path, file.getError());
  auto library =
      getOwningLazyBitcodeModule(std::move(*file), module.getContext());
  if (!library)
    return createFileError(path, library.takeError());
  (*library)->setTargetTriple(module.getTargetTriple());
  (*library)->setDataLayout(module.getDataLayout());
  if (Linker::linkModules(module, std::move(*library), Linker::LinkOnlyNeeded))
    return createStringError("cannot link `" + path + "`");
  return Error::success();
}

Error optimize(Module &module, const Gpu &gpu, const Toolkit &toolkit) {
  std::unique_ptr<TargetMachine> machine = createTargetMachine(gpu);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  // Before libdevice comes in, whose accuracy depends on where it rounds.
  allowContraction(module);
  // LLVM does not know that a whole warp must reach these together.
  for (Function &function : module)
    if (function.getName().starts_with("llvm.nvvm.mma."))
      for (User *call : function.users())
        cast<CallInst>(call)->setConvergent();
  if (needsLibdevice(module))
    if (Error error = linkLibdevice(module, toolkit.libdevice))
      return error;

  internalizeModule(module, [](const GlobalValue &value) {
    const auto *function = dyn_cast<Function>(&value);
    return function && function->getCallingConv() == CallingConv::PTX_Kernel;
  });
  // The target puts its own passes in this, such as the one that answers
  // libdevice's calls of __nvvm_reflect.
  runPasses(module, *machine, "default<O3>");
  return Error::success();
}

std::string emitPtx(Module &module, const Gpu &gpu) {
  return emitCode(module, *createTargetMachine(gpu),
                  CodeGenFileType::AssemblyFile);
}

} // namespace nekc
