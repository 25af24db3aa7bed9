// Random meshes, numberings and data for a program.

#ifndef NEKC_ORACLE_SAMPLING_H
#define NEKC_ORACLE_SAMPLING_H

#include "oracle/Dense.h"

namespace nekc::harness {

/// Each function is the constant `mean`, with up to `spread` added to each DoF.
struct Distribution {
  double mean = 0;
  double spread = 1;
};

/// Whether the operator allows the space a map.
bool takesMap(const Program &program, const Operator &op, size_t space);

/// By block: an element's DoFs of the function 1. Empty where the space does
/// not exist.
std::vector<std::vector<double>> unities(const Program &program, size_t space);

/// Each block ends in a partial batch, after a whole one of `width` elements.
/// If the operator uses faces the elements form a patch, and each tag has a
/// random half of the faces. Maps share DoFs between elements and inside them,
/// and miss one. What no element uses is NaN.
Sample drawSample(const Program &program, const Operator &op, int width,
                  bool useMaps, Distribution distribution);

} // namespace nekc::harness

#endif // NEKC_ORACLE_SAMPLING_H
