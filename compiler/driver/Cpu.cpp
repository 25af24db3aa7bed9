// The processor that kernels are compiled for.

#include "driver/Cpu.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <mutex>

using namespace llvm;

namespace nekc {

/// libnek checks these before it runs a module, so no other is ever enabled.
static constexpr StringLiteral kFeatures[] = {
    "sse3",     "ssse3",    "sse4.1",   "sse4.2",     "popcnt",     "avx",
    "avx2",     "fma",      "bmi",      "bmi2",       "avx512f",    "avx512vl",
    "avx512dq", "avx512bw", "avx512cd", "avx512vbmi", "avx512vbmi2"};

bool Cpu::has(StringRef feature) const {
  return is_contained(features, feature);
}

int Cpu::width() const {
  if (has("avx512f"))
    return 8;
  return has("avx") ? 4 : 2;
}

static Expected<StringMap<bool>> featuresOf(StringRef name) {
  if (name == "native")
    return sys::getHostCPUFeatures();
  if (name.contains(','))
    return createStringError("several CPUs in one object are not supported "
                             "yet; give --cpu one name");
  if (X86::parseArchX86(name, /*Only64Bit=*/true) == X86::CK_None) {
    SmallVector<StringRef> names = {"native"};
    X86::fillValidCPUArchList(names, /*Only64Bit=*/true);
    return createStringError("unknown CPU `" + name + "`; the names are " +
                             join(names, ", "));
  }
  SmallVector<StringRef> listed;
  X86::getFeaturesForCPU(name, listed);
  StringMap<bool> features;
  for (StringRef feature : listed) {
    features[feature] = true;
    X86::updateImpliedFeatures(feature, /*Enabled=*/true, features);
  }
  return features;
}

Expected<Cpu> findCpu(StringRef name) {
  if (Triple(sys::getProcessTriple()).getArch() != Triple::x86_64)
    return createStringError("CPUs other than x86-64 are not supported yet");
  Expected<StringMap<bool>> features = featuresOf(name);
  if (!features)
    return features.takeError();

  Cpu cpu;
  cpu.name = name == "native" ? sys::getHostCPUName() : name;
  for (StringRef feature : kFeatures)
    if (features->lookup(feature))
      cpu.features.push_back(feature.str());
  return cpu;
}

std::unique_ptr<TargetMachine> createTargetMachine(const Cpu &cpu) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
  });

  SubtargetFeatures features;
  for (const std::string &feature : cpu.features)
    features.AddFeature(feature);

  TargetOptions options;
  options.MCOptions.AsmVerbose = true;

  Triple triple(sys::getProcessTriple());
  std::string ignored;
  const Target *target = TargetRegistry::lookupTarget(triple, ignored);
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, "x86-64", features.getString(), options, Reloc::PIC_));
}

} // namespace nekc
