// Ones that go to a few entries of a vector.

#include "device/UnitEntries.h"

#include <array>

namespace nek {

void UnitEntries::assign(Device &device, int64_t valueBytes,
                         std::span<const int32_t> entries) {
  std::vector<SignedSum::Term> terms;
  for (int32_t entry : entries)
    terms.push_back({entry, 0});
  if (!terms.empty())
    one.assignReals(device, std::array{1.0}, valueBytes);
  sum = SignedSum(device, std::move(terms));
}

} // namespace nek
