// The processors that kernels are compiled for.

#include "backend/cpu/Cpu.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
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

static constexpr StringLiteral kX86Baseline = "x86-64";
static constexpr StringLiteral kAArch64Baseline = "armv8-a";

bool Cpu::has(StringRef feature) const {
  return is_contained(features, feature);
}

int Cpu::width() const {
  if (has("avx512f"))
    return 8;
  return has("avx") ? 4 : 2;
}

static Triple::ArchType hostArchitecture() {
  return Triple(sys::getProcessTriple()).getArch();
}

StringRef Cpu::triple() const {
  return architecture == Architecture::X86 ? "x86_64-linux-gnu"
                                           : "aarch64-linux-gnu";
}

bool Cpu::isLikeHost() const {
  return Triple(triple()).getArch() == hostArchitecture();
}

StringRef baselineCpuName() {
  return hostArchitecture() == Triple::aarch64 ? kAArch64Baseline
                                               : kX86Baseline;
}

static Cpu x86Cpu(StringRef name, const StringMap<bool> &features) {
  Cpu cpu = {Architecture::X86, name.str(), {}};
  for (StringRef feature : kFeatures)
    if (features.lookup(feature))
      cpu.features.push_back(feature.str());
  return cpu;
}

/// NEON is in the baseline, and nothing else is used.
static Cpu aarch64Cpu(StringRef name) {
  return {Architecture::AArch64,
          name == "generic" ? kAArch64Baseline.str() : name.str(),
          {}};
}

static Expected<Cpu> findHostCpu() {
  if (hostArchitecture() == Triple::x86_64)
    return x86Cpu(sys::getHostCPUName(), sys::getHostCPUFeatures());
  if (hostArchitecture() == Triple::aarch64)
    return aarch64Cpu(sys::getHostCPUName());
  return createStringError("this machine is neither x86-64 nor AArch64; name "
                           "one of those with --cpu");
}

Expected<Cpu> findCpu(StringRef name) {
  if (name == "native")
    return findHostCpu();
  if (X86::parseArchX86(name, /*Only64Bit=*/true) != X86::CK_None) {
    SmallVector<StringRef> listed;
    X86::getFeaturesForCPU(name, listed);
    StringMap<bool> features;
    for (StringRef feature : listed) {
      features[feature] = true;
      X86::updateImpliedFeatures(feature, /*Enabled=*/true, features);
    }
    return x86Cpu(name, features);
  }

  SmallVector<StringRef> x86, aarch64 = {kAArch64Baseline};
  X86::fillValidCPUArchList(x86, /*Only64Bit=*/true);
  AArch64::fillValidCPUArchList(aarch64);
  // To whoever writes it, this does not mean AArch64.
  erase(aarch64, "generic");
  if (is_contained(aarch64, name))
    return aarch64Cpu(name);
  return createStringError(
      formatv("unknown CPU `{0}`; the names are native, {1}; and for AArch64, "
              "{2}",
              name, join(x86, ", "), join(aarch64, ", ")));
}

/// At run time, only features tell one variant from the next.
static Error checkSuccessor(const Cpu &cpu, const Cpu &next) {
  auto refuse = [&](StringRef reason) {
    return createStringError(
        formatv("`{0}` and `{1}` cannot share an object, since {2}", cpu.name,
                next.name, reason));
  };
  if (cpu.architecture != next.architecture)
    return refuse("their architectures differ");
  if (cpu.features == next.features)
    return refuse("kernels use the same instructions on both");
  if (!all_of(cpu.features, [&](StringRef name) { return next.has(name); }))
    return refuse("each has instructions that the other lacks");
  return Error::success();
}

Expected<std::vector<Cpu>> findCpus(StringRef names) {
  SmallVector<StringRef> listed;
  names.split(listed, ',');
  std::vector<Cpu> cpus;
  for (StringRef name : listed)
    if (Error error = findCpu(name).moveInto(cpus.emplace_back()))
      return error;
  std::ranges::sort(cpus, {},
                    [](const Cpu &cpu) { return cpu.features.size(); });
  for (auto [cpu, next] : zip(cpus, drop_begin(cpus)))
    if (Error error = checkSuccessor(cpu, next))
      return error;
  return cpus;
}

std::unique_ptr<TargetMachine> createTargetMachine(const Cpu &cpu) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
  });

  SubtargetFeatures features;
  for (const std::string &feature : cpu.features)
    features.AddFeature(feature);

  TargetOptions options;
  options.MCOptions.AsmVerbose = true;

  Triple triple(Triple::normalize(cpu.triple()));
  std::string ignored;
  const Target *target = TargetRegistry::lookupTarget(triple, ignored);
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, cpu.architecture == Architecture::X86 ? "x86-64" : "generic",
      features.getString(), options, Reloc::PIC_));
}

} // namespace nekc
