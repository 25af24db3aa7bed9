// Builds a fatbin with the toolkit's ptxas and fatbinary.

#include "backend/cuda/GpuImage.h"

#include "backend/cuda/Ptx.h"
#include "support/Parallel.h"
#include "support/Workspace.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace nekc {

static constexpr int kRegistersPerMultiprocessor = 65536;
/// Of one thread.
static constexpr int kMaxRegisters = 255;

static StringMap<GpuRegisterUse> readRegisterUse(StringRef log) {
  const Regex report("Function properties for ([^\n]+)\n"
                     " *([0-9]+) bytes stack frame, ([0-9]+) bytes spill "
                     "stores, ([0-9]+) bytes spill loads\n"
                     "[^\n]*Used ([0-9]+) registers");
  StringMap<GpuRegisterUse> byKernel;
  for (SmallVector<StringRef> parts; report.match(log, &parts);
       log = log.drop_front(parts[0].end() - log.begin())) {
    GpuRegisterUse &use = byKernel[parts[1]];
    parts[2].getAsInteger(10, use.stackBytes);
    parts[3].getAsInteger(10, use.spillBytes);
    parts[4].getAsInteger(10, use.reloadBytes);
    parts[5].getAsInteger(10, use.registers);
  }
  return byKernel;
}

static Expected<int> askVersion(const Toolkit &toolkit,
                                const Workspace &files) {
  Expected<std::string> text =
      files.run({toolkit.ptxas, "--version"}, "ask for the toolkit's version");
  if (!text)
    return text.takeError();
  int major = 0, minor = 0;
  if (SmallVector<StringRef> parts;
      Regex("release ([0-9]+)\\.([0-9]+)").match(*text, &parts)) {
    parts[1].getAsInteger(10, major);
    parts[2].getAsInteger(10, minor);
  }
  return 1000 * major + 10 * minor;
}

static std::string ptxFile(const Gpu &gpu) { return gpu.name() + ".ptx"; }
static std::string cubinFile(const Gpu &gpu) { return gpu.name() + ".cubin"; }

static Error runPtxas(const Module &module, const Gpu &gpu,
                      const Toolkit &toolkit, const Workspace &files,
                      StringMap<GpuRegisterUse> &registers) {
  // Emitting changes the module, which may be needed again.
  if (Error error =
          files.write(ptxFile(gpu), emitPtx(*CloneModule(module), gpu)))
    return error;
  Expected<std::string> log =
      files.run({toolkit.ptxas, "-v", "-arch=" + gpu.name(),
                 files.path(ptxFile(gpu)), "-o", files.path(cubinFile(gpu))},
                "assemble the kernels for " + gpu.name());
  if (log)
    registers = readRegisterUse(*log);
  return log.takeError();
}

static Error assemble(const GpuModule &code, const Toolkit &toolkit,
                      const Workspace &files,
                      StringMap<GpuRegisterUse> &registers) {
  if (Error error = optimize(*code.module, code.gpu, toolkit))
    return error;
  if (Error error = runPtxas(*code.module, code.gpu, toolkit, files, registers))
    return error;

  // ptxas may spill to fit one more block on a multiprocessor. Told that one is
  // enough, it takes the registers that it needs.
  bool retries = false;
  for (Function &kernel : *code.module) {
    GpuRegisterUse use = registers.lookup(kernel.getName());
    int threads = 0;
    kernel.getFnAttribute("nvvm.maxntid")
        .getValueAsString()
        .consumeInteger(10, threads);
    if (use.spillBytes == 0 || use.registers == kMaxRegisters ||
        2 * use.registers * threads > kRegistersPerMultiprocessor)
      continue;
    kernel.addFnAttr("nvvm.minctasm", "1");
    retries = true;
  }
  return retries ? runPtxas(*code.module, code.gpu, toolkit, files, registers)
                 : Error::success();
}

static Expected<std::string> pack(ArrayRef<GpuModule> modules,
                                  const Toolkit &toolkit,
                                  const Workspace &files) {
  constexpr StringLiteral kOutput = "module.fatbin";
  std::vector<std::string> command = {toolkit.fatbinary, "-64",
                                      "--create=" + files.path(kOutput)};
  for (const GpuModule &code : modules) {
    auto add = [&](StringRef kind, StringRef file) {
      command.push_back(formatv("--image3=kind={0},sm={1},file={2}", kind,
                                code.gpu.number, files.path(file)));
    };
    add("elf", cubinFile(code.gpu));
    // The driver compiles PTX for a GPU that no cubin suits. The oldest reaches
    // the most of those, and the newest suits future ones best.
    if (&code == &modules.front() || &code == &modules.back())
      add("ptx", ptxFile(code.gpu));
  }
  if (Error error = files.run(command, "pack the kernels").takeError())
    return error;
  return files.read(kOutput);
}

Expected<GpuImage> buildFatbin(ArrayRef<GpuModule> modules,
                               const std::optional<std::string> &toolkitFolder,
                               ThreadPoolInterface &threads) {
  Expected<Toolkit> toolkit = findToolkit(toolkitFolder);
  if (!toolkit)
    return toolkit.takeError();

  GpuImage image;
  // The entries exist before threads fill them.
  for (const GpuModule &code : modules)
    image.registers.try_emplace(code.gpu.number);
  auto build = [&](const Workspace &files) -> Expected<std::string> {
    if (Error error =
            forEachInParallel(threads, modules.size(), [&](size_t index) {
              const GpuModule &code = modules[index];
              return assemble(code, *toolkit, files,
                              image.registers.at(code.gpu.number));
            }))
      return error;
    if (Error error = askVersion(*toolkit, files).moveInto(image.cudaVersion))
      return error;
    return pack(modules, *toolkit, files);
  };
  if (Error error = Workspace::with(build).moveInto(image.bytes))
    return error;
  return image;
}

} // namespace nekc
