// Links an object into this process.

#include "backend/cpu/Loader.h"

#include "backend/cpu/VectorMath.h"

#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/ObjectFileInterface.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

#include <gnu/lib-names.h>

using namespace llvm;

namespace nekc {

Error checkArchitecture(const Cpu &cpu) {
  if (cpu.isLikeHost())
    return Error::success();
  return createStringError("this machine cannot run kernels for `" + cpu.name +
                           "`, which is another architecture");
}

/// Each object has a session of its own, so equal names never meet.
struct LoadedObject::Linker {
  explicit Linker(std::unique_ptr<orc::ExecutorProcessControl> process)
      : session(std::move(process)), layer(session) {
    session.setErrorReporter(
        [this](Error error) { cause = toString(std::move(error)); });
  }
  Linker(const Linker &) = delete;
  Linker &operator=(const Linker &) = delete;
  ~Linker() { consumeError(session.endSession()); }

  Expected<orc::SymbolMap> link(StringRef object);

  /// A failed lookup says only that it failed.
  std::string cause;
  orc::ExecutionSession session;
  orc::ObjectLinkingLayer layer;
};

Expected<orc::SymbolMap> LoadedObject::Linker::link(StringRef object) {
  auto process = orc::DynamicLibrarySearchGenerator::GetForCurrentProcess(
      /*GlobalPrefix=*/'\0');
  if (!process)
    return process.takeError();
  orc::JITDylib &library = session.createBareJITDylib("kernels");
  library.addGenerator(std::move(*process));

  std::unique_ptr<MemoryBuffer> bytes = MemoryBuffer::getMemBufferCopy(object);
  auto interface = orc::getObjectFileInterface(session, *bytes);
  if (!interface)
    return interface.takeError();
  orc::SymbolLookupSet exported;
  for (const auto &[name, flags] : interface->SymbolFlags)
    if (flags.isExported())
      exported.add(name);
  if (Error error = layer.add(library, std::move(bytes)))
    return error;
  return session.lookup(orc::makeJITDylibSearchOrder(&library), exported);
}

Expected<LoadedObject> LoadedObject::load(StringRef object) {
  // A library that is missing matters only if a symbol then is.
  for (const char *library : {LIBM_SO, kVectorMathLibrary})
    sys::DynamicLibrary::LoadLibraryPermanently(library);

  auto process = orc::SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<orc::InPlaceTaskDispatcher>());
  if (!process)
    return process.takeError();
  LoadedObject loaded;
  loaded.linker = std::make_shared<Linker>(std::move(*process));
  Expected<orc::SymbolMap> symbols = loaded.linker->link(object);
  if (!symbols) {
    const std::string effect = toString(symbols.takeError());
    const std::string &cause = loaded.linker->cause;
    return createStringError("cannot load the kernels: " +
                             (cause.empty() ? effect : cause));
  }
  for (const auto &[name, symbol] : *symbols)
    loaded.symbols[*name] = symbol.getAddress().toPtr<void *>();
  return loaded;
}

} // namespace nekc
