// Compiles a .nek file, and loads the object into this process.

#include "harness/Jit.h"

#include "backend/cpu/Loader.h"

#include <chrono>

using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

namespace nekc::harness {

static Error load(const Compilation &compiled, double compileSeconds,
                  llvm::function_ref<Error(const LoadedModule &)> use) {
  const Abi &first = compiled.variants.front();
  if (Error error = checkArchitecture(first.cpu))
    return error;
  Expected<LoadedObject> object = LoadedObject::load(compiled.output);
  if (!object)
    return object.takeError();
  const nek_module &descriptor = *nek_best_variant(
      static_cast<const nek_module *>(object->find(first.descriptorSymbol())));
  const Abi &abi = *llvm::find_if(compiled.variants, [&](const Abi &variant) {
    return variant.cpu.name == descriptor.cpu;
  });

  try {
    return use({descriptor, abi, abi.cpu, compileSeconds});
  } catch (const std::bad_alloc &) {
    return createStringError("out of memory");
  } catch (const std::runtime_error &error) {
    return createStringError(llvm::Twine(error.what()));
  }
}

Error withLoadedModule(const Compilation &compiled,
                       llvm::function_ref<Error(const LoadedModule &)> use) {
  return load(compiled, 0, use);
}

Error withLoadedModule(const CompileOptions &options,
                       llvm::raw_ostream &diagnostics,
                       llvm::function_ref<Error(const LoadedModule &)> use) {
  auto start = std::chrono::steady_clock::now();
  Expected<Compilation> compiled = compileProgram(options, diagnostics);
  if (!compiled)
    return compiled.takeError();
  std::chrono::duration<double> seconds =
      std::chrono::steady_clock::now() - start;
  return load(*compiled, seconds.count(), use);
}

} // namespace nekc::harness
