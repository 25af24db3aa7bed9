// What follows from the maps and the mesh, and so serves all plans.

#ifndef NEK_RUNTIME_CACHES_H
#define NEK_RUNTIME_CACHES_H

#include "Cache.h"
#include "Shares.h"

namespace nek {

class FaceSet;
class Pattern;
class Scatter;

struct Caches {
  Cache<Buffer> maps;
  Cache<Buffer> signs;
  Cache<FaceSet> faceSets;
  Cache<Buffer> sides;
  Cache<Buffer> neighbours;
  /// The maps through which selected parts add to element matrices.
  Cache<Buffer> places;
  Cache<Pattern> patterns;
  Cache<Scatter> scatters;
  Shares shares;
};

} // namespace nek

#endif // NEK_RUNTIME_CACHES_H
