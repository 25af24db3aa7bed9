// What follows from the maps and the mesh, and so serves all operators.

#ifndef NEK_RUNTIME_STATE_CACHES_H
#define NEK_RUNTIME_STATE_CACHES_H

#include "base/Cache.h"
#include "state/MeanWeights.h"

namespace nek {

struct Caches {
  Cache derived;
  MeanWeights meanWeights;
};

} // namespace nek

#endif // NEK_RUNTIME_STATE_CACHES_H
