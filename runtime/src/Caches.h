// What follows from the maps alone, and so serves all of a context's plans.

#ifndef NEK_RUNTIME_CACHES_H
#define NEK_RUNTIME_CACHES_H

#include "Cache.h"
#include "Shares.h"

namespace nek {

class Pattern;
class Scatter;

struct Caches {
  Cache<Buffer> maps;
  Cache<Buffer> signs;
  Cache<Pattern> patterns;
  Cache<Scatter> scatters;
  Shares shares;
};

} // namespace nek

#endif // NEK_RUNTIME_CACHES_H
