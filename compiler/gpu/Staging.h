// G and its transpose: a thread block's copies between arrays and its
// workspace.

#ifndef NEKC_GPU_STAGING_H
#define NEKC_GPU_STAGING_H

#include "gpu/Mapping.h"

namespace nekc::cuda {

/// Neighbouring threads move neighbouring entries of the arrays, or of their
/// maps. Stored data needs no copy. Neither ends with a barrier.
void loadRecords(const Batch &batch, const Mapping &mapping);
void storeRecords(const Batch &batch, const Mapping &mapping);

} // namespace nekc::cuda

#endif // NEKC_GPU_STAGING_H
