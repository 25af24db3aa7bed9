// Some entries of one array, added to or taken from some of another.

#include "device/SignedSum.h"

#include <algorithm>

namespace nek {

SignedSum::SignedSum(Device &device, std::vector<Term> terms) {
  if (terms.empty())
    return;
  std::ranges::sort(terms);
  std::vector<int32_t> index;
  std::vector<int64_t> bounds, signedPlaces;
  for (const auto &[target, place, sign] : terms) {
    if (index.empty() || index.back() != target) {
      index.push_back(target);
      bounds.push_back(std::ssize(signedPlaces));
    }
    signedPlaces.push_back(sign < 0 ? ~place : place);
  }
  bounds.push_back(std::ssize(signedPlaces));
  targets.assign(device, index);
  starts.assign(device, bounds);
  places.assign(device, signedPlaces);
}

void SignedSum::run(Device &device, std::byte *destination,
                    const std::byte *source) const {
  if (empty())
    return;
  device.sumSegments({.destination = destination,
                      .destinationStride = 0,
                      .index = targets.data<int32_t>(),
                      .source = source,
                      .sourceStride = 0,
                      .start = starts.data<int64_t>(),
                      .count = targets.bytes() / int64_t{sizeof(int32_t)},
                      .components = 1,
                      .add = 1,
                      .places = places.data<int64_t>()});
}

} // namespace nek
