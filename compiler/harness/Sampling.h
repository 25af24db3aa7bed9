// Random meshes, numberings and data for a program.

#ifndef NEKC_HARNESS_SAMPLING_H
#define NEKC_HARNESS_SAMPLING_H

#include "harness/Dense.h"

namespace nekc::harness {

/// Each function is the constant `mean`, with up to `spread` added to each DoF.
struct Distribution {
  double mean = 0;
  double spread = 1;
};

/// Whether a sample with `useMaps` gives the space a map.
inline bool takesMap(size_t space) { return space > kPointsSpace; }

/// The DoFs of the function 1 in a space without a map, on these meshes.
std::vector<double> functionOne(const Program &program,
                                llvm::ArrayRef<Mesh> meshes, size_t space);

/// Each block ends in a partial batch, after a whole one of `width` elements.
/// Maps share DoFs between elements and inside them, and miss one. What no
/// element uses is NaN.
Sample drawSample(const Program &program, int width, bool useMaps,
                  Distribution distribution);

} // namespace nekc::harness

#endif // NEKC_HARNESS_SAMPLING_H
