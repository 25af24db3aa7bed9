// What follows from the maps and the mesh, and so serves all operators.

#ifndef NEK_RUNTIME_STATE_CACHES_H
#define NEK_RUNTIME_STATE_CACHES_H

#include "base/Cache.h"
#include "state/MeanWeights.h"

namespace nek {

class FaceSet;
class SparsityPattern;
class Scatter;

struct Caches {
  Cache<Buffer> maps;
  Cache<Buffer> signs;
  Cache<FaceSet> faceSets;
  Cache<Buffer> sides;
  Cache<Buffer> neighbours;
  /// The maps through which selected parts add to element matrices.
  Cache<Buffer> places;
  Cache<SparsityPattern> patterns;
  Cache<Scatter> scatters;
  MeanWeights meanWeights;
};

} // namespace nek

#endif // NEK_RUNTIME_STATE_CACHES_H
