// The choices that flags and tuning files can make for a kernel.

#ifndef NEKC_TUNING_KNOBS_H
#define NEKC_TUNING_KNOBS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <string>
#include <vector>

namespace nekc {

enum class Target : uint8_t { Cpu, Cuda };

/// As flags, files and `nek_create` spell it.
inline const char *name(Target target) {
  return target == Target::Cpu ? "cpu" : "cuda";
}

/// Leaves a choice to the cost model.
inline constexpr llvm::StringLiteral kAuto = "auto";

/// The knob `a-b` is the flag `--a-b`, the key `a-b` in a tuning file, and the
/// attribute `nir.a_b` of an apply kernel: an integer if the value is one, and
/// else a string.
struct Knob {
  std::string name;
  std::string help;
  std::vector<Target> targets;
  /// All but `auto`; or none, for the integers from 1 to `most`.
  std::vector<std::string> values;
  int most = 0;
  /// Whether it sets the kernel's width. `nekc tune` then tries half and twice
  /// the cost model's value, and not every one.
  bool isWidth = false;

  bool appliesTo(Target target) const;
  bool accepts(llvm::StringRef value) const;
  std::string attribute() const;
};

/// In the order in which the passes make their choices.
llvm::ArrayRef<Knob> knobs();

/// Null if there is none.
const Knob *findKnob(llvm::StringRef name);

/// Values by their knobs' names.
using Choices = std::map<std::string, std::string>;

/// "cut=written width=8", or "default".
std::string describe(const Choices &choices);

} // namespace nekc

#endif // NEKC_TUNING_KNOBS_H
