// Links an object into this process.

#ifndef NEKC_BACKEND_CPU_LOADER_H
#define NEKC_BACKEND_CPU_LOADER_H

#include "backend/cpu/Cpu.h"

#include "llvm/ADT/StringMap.h"

namespace nekc {

/// Fails unless objects for this CPU can be linked into this process.
llvm::Error checkArchitecture(const Cpu &cpu);

/// Owns the memory of the object's code and data. Threads may share one.
class LoadedObject {
public:
  /// What the object lacks comes from the process, libm and libmvec.
  static llvm::Expected<LoadedObject> load(llvm::StringRef object);

  /// Null if the object exports no such symbol.
  void *find(llvm::StringRef symbol) const { return symbols.lookup(symbol); }

private:
  struct Linker;

  std::shared_ptr<Linker> linker;
  llvm::StringMap<void *> symbols;
};

} // namespace nekc

#endif // NEKC_BACKEND_CPU_LOADER_H
