// The points at which libnek checks an element's det J.

#ifndef NEKC_IRGEN_SAMPLES_H
#define NEKC_IRGEN_SAMPLES_H

#include "program/Program.h"

namespace nekc {

struct JacobianSamples {
  /// Missing where det J is constant.
  std::optional<Rule> rule;
  /// Whether det J is the polynomial in eta through its values there.
  bool isExact = true;
};

JacobianSamples jacobianSamples(const Program &program, const Block &block);

} // namespace nekc

#endif // NEKC_IRGEN_SAMPLES_H
