// Compiles a .nek file, and loads the object into this process.

#include "harness/Jit.h"

#include "driver/VectorMath.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"

#include <chrono>

using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

namespace nekc::harness {

Error withLoadedModule(const CompileOptions &options,
                       llvm::raw_ostream &diagnostics,
                       llvm::function_ref<Error(const LoadedModule &)> use) {
  auto start = std::chrono::steady_clock::now();
  Expected<Compilation> compiled = compileProgram(options, diagnostics);
  if (!compiled)
    return compiled.takeError();
  std::chrono::duration<double> seconds =
      std::chrono::steady_clock::now() - start;
  const Abi &abi = *compiled->abi;

  auto jit = llvm::orc::LLJITBuilder().create();
  if (!jit)
    return jit.takeError();
  auto vectorMath = (*jit)->loadPlatformDynamicLibrary(kVectorMathLibrary);
  if (!vectorMath)
    return vectorMath.takeError();
  (*jit)->getMainJITDylib().addToLinkOrder(*vectorMath);
  if (Error error = (*jit)->addObjectFile(
          llvm::MemoryBuffer::getMemBufferCopy(compiled->output, abi.prefix)))
    return error;
  auto descriptor = (*jit)->lookup(abi.descriptorSymbol());
  if (!descriptor)
    return descriptor.takeError();

  try {
    return use({*descriptor->toPtr<const nek_module *>(), abi, compiled->cpu,
                seconds.count()});
  } catch (const std::bad_alloc &) {
    return createStringError("out of memory");
  } catch (const std::runtime_error &error) {
    return createStringError(llvm::Twine(error.what()));
  }
}

} // namespace nekc::harness
