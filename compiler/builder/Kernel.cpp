// Calls a compiled function, once its arrays have been checked.

#include "builder/IRGenerator.h"

#include <algorithm>
#include <utility>

namespace nekc::ir {

using std::to_string;

template <typename Number>
static std::vector<Number *>
addresses(const std::string &kind, const std::vector<std::span<Number>> &arrays,
          const std::vector<int64_t> &sizes, int64_t elements) {
  if (arrays.size() != sizes.size())
    throw Error("the kernel has " + to_string(sizes.size()) + " " + kind +
                "s, not " + to_string(arrays.size()));
  std::vector<Number *> result;
  for (size_t index = 0; index < arrays.size(); ++index) {
    const int64_t length = std::ssize(arrays[index]);
    if (length % sizes[index] != 0 || length / sizes[index] != elements)
      throw Error(kind + " " + to_string(index) + " has " + to_string(length) +
                  " values, not " + to_string(sizes[index]) + " for each of " +
                  to_string(elements) + " elements");
    result.push_back(arrays[index].data());
  }
  return result;
}

static bool overlap(std::span<const double> a, std::span<const double> b) {
  return std::less()(a.data(), b.data() + b.size()) &&
         std::less()(b.data(), a.data() + a.size());
}

void Kernel::operator()(const std::vector<std::span<const double>> &inputs,
                        const std::vector<std::span<double>> &outputs,
                        int64_t elements) const {
  const auto from = addresses("input", inputs, inputSizes, elements);
  const auto to = addresses("output", outputs, outputSizes, elements);
  std::vector<std::span<const double>> others = inputs;
  for (std::span<const double> output : outputs) {
    if (std::ranges::any_of(others,
                            [&](auto other) { return overlap(output, other); }))
      throw Error("an output overlaps another array");
    others.push_back(output);
  }
  entry(from.data(), to.data(), elements);
}

} // namespace nekc::ir
