// The NVIDIA architectures that kernels can be compiled for.

#include "backend/cuda/Gpu.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace nekc {

static constexpr Gpu kGpus[] = {
    {75, 70, 64, false},   // T4, GeForce 20
    {80, 70, 163, true},   // A100, A30
    {86, 71, 99, false},   // A40, GeForce 30
    {87, 74, 163, false},  // Jetson Orin
    {89, 78, 99, false},   // L40, GeForce 40
    {90, 78, 227, true},   // H100, H200
    {100, 86, 227, true},  // B200
    {103, 88, 227, false}, // B300
    {110, 90, 227, false}, // Jetson Thor
    {120, 87, 99, false},  // GeForce 50
    {121, 88, 99, false},  // GB10
};

ArrayRef<Gpu> knownGpus() { return kGpus; }

std::string joinNames(ArrayRef<Gpu> gpus, StringRef separator) {
  return join(map_range(gpus, [](const Gpu &gpu) { return gpu.name(); }),
              separator);
}

Expected<std::vector<Gpu>> findGpus(ArrayRef<std::string> names) {
  if (names.empty())
    return createStringError("--gpu-arch names no architecture");
  for (const std::string &name : names)
    if (none_of(kGpus, [&](const Gpu &gpu) { return gpu.name() == name; }))
      return createStringError("unknown GPU architecture `" + name +
                               "`; the names are " + joinNames(kGpus, ", "));
  std::vector<Gpu> gpus;
  copy_if(kGpus, std::back_inserter(gpus),
          [&](const Gpu &gpu) { return is_contained(names, gpu.name()); });
  return gpus;
}

} // namespace nekc
