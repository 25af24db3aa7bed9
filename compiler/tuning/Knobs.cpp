// The choices that flags and tuning files can make for a kernel.

#include "tuning/Knobs.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace nekc {

ArrayRef<Knob> knobs() {
  using enum Target;
  // Tuning files hold these names and values, so neither may change its
  // meaning.
  static const Knob kKnobs[] = {
      {.name = "algorithm",
       .help = "Integrate at quadrature points, or in orthonormal modes",
       .targets = {Cpu, Cuda},
       .values = {"points", "modes"}},
      {.name = "cut",
       .help = "What set-up stores for apply",
       .targets = {Cpu, Cuda},
       .values = {"recompute", "written", "coefficients"}},
      {.name = "width",
       .help = "Elements in a CPU's batch (default: those of one register)",
       .targets = {Cpu},
       .values = {"1", "2", "4", "8", "16", "32", "64"},
       .isWidth = true},
      {.name = "gpu-schedule",
       .help = "A thread for each element or line, or dense matrix products",
       .targets = {Cuda},
       .values = {"element", "line", "dense"}},
      {.name = "gpu-elements",
       .help = "Elements in a thread block (default: by the cost model)",
       .targets = {Cuda},
       .values = {},
       .most = 1024,
       .isWidth = true},
  };
  return kKnobs;
}

const Knob *findKnob(StringRef name) {
  const Knob *found =
      find_if(knobs(), [&](const Knob &knob) { return knob.name == name; });
  return found == knobs().end() ? nullptr : found;
}

bool Knob::appliesTo(Target target) const {
  return is_contained(targets, target);
}

bool Knob::accepts(StringRef value) const {
  int number = 0;
  return value == kAuto || is_contained(values, value) ||
         (to_integer(value, number, 10) && number >= 1 && number <= most);
}

std::string Knob::attribute() const {
  std::string attribute = "nir." + name;
  std::ranges::replace(attribute, '-', '_');
  return attribute;
}

std::string describe(const Choices &choices) {
  SmallVector<std::string> settings;
  for (const auto &[name, value] : choices)
    settings.push_back((Twine(name) + "=" + value).str());
  return settings.empty() ? "default" : join(settings, " ");
}

} // namespace nekc
