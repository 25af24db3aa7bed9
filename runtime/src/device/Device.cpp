// Finds the device that a name stands for.

#include "device/Device.h"

#include "base/Descriptor.h"
#include "base/Error.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

namespace nek {

static std::optional<int> cudaOrdinal(std::string_view name) {
  if (name == "cuda")
    return 0;
  constexpr std::string_view kPrefix = "cuda:";
  if (!name.starts_with(kPrefix))
    return std::nullopt;
  name.remove_prefix(kPrefix.size());
  int ordinal = 0;
  const char *end = std::to_address(name.end());
  auto [stop, error] =
      std::from_chars(std::to_address(name.begin()), end, ordinal);
  if (error != std::errc() || stop != end || ordinal < 0)
    return std::nullopt;
  return ordinal;
}

std::unique_ptr<Device> Device::open(const nek_module &module,
                                     const char *name) {
  requirePointer(name, "device");
  if (std::optional<int> ordinal = cudaOrdinal(name)) {
    if (!module.gpu_image)
      fail(NEK_ERROR_UNSUPPORTED, "the module has no GPU code; compile it "
                                  "again with `--target cpu,cuda`");
    return openCuda(module, *ordinal);
  }
  if (std::string_view(name) != "cpu")
    fail(NEK_ERROR_UNSUPPORTED, "there is no device `", name,
         "`; the names are `cpu`, `cuda`, `cuda:0`, `cuda:1` and so on");

  std::vector<const nek_kernel *> kernels =
      operatorKernels(module, &nek_part::cpu);
  if (kernels.empty() && module.gpu_image)
    fail(NEK_ERROR_UNSUPPORTED, "the module has no CPU code for its operators; "
                                "compile it again with `--target cpu,cuda`");
  int64_t scratchBytes = 0;
  for (const nek_kernel *kernel : kernels)
    scratchBytes = std::max(scratchBytes, kernel->scratch_bytes);
  return openCpu(module, scratchBytes);
}

void Device::setStream(void *value) {
  if (value && !isGpu)
    fail(NEK_ERROR_UNSUPPORTED, "the device `", name, "` has no streams");
  stream = value;
}

} // namespace nek
