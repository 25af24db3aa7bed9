// Some entries of one array, added to or taken from some of another.

#ifndef NEK_RUNTIME_DEVICE_SIGNEDSUM_H
#define NEK_RUNTIME_DEVICE_SIGNEDSUM_H

#include "device/Buffer.h"

namespace nek {

class SignedSum {
public:
  /// destination[target] += sign * source[place], with a sign of 1 or -1.
  struct Term {
    int32_t target;
    int64_t place;
    int sign = 1;

    auto operator<=>(const Term &) const = default;
  };

  SignedSum() = default;
  SignedSum(Device &device, std::vector<Term> terms);

  bool empty() const { return targets.bytes() == 0; }

  void run(Device &device, std::byte *destination,
           const std::byte *source) const;

private:
  Buffer targets;
  Buffer starts;
  Buffer places;
};

} // namespace nek

#endif // NEK_RUNTIME_DEVICE_SIGNEDSUM_H
