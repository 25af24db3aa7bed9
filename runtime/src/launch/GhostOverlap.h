// Which of an application's work can be done before the ghosts' x is known.

#ifndef NEK_RUNTIME_LAUNCH_GHOSTOVERLAP_H
#define NEK_RUNTIME_LAUNCH_GHOSTOVERLAP_H

#include "launch/PartLauncher.h"

namespace nek {

/// A part's elements, each in one of the two lists, which ascend.
struct Halves {
  std::vector<Stretch> early;
  std::vector<Stretch> late;
};

/// By part. Running all that is early, and then all that is late, adds to each
/// entry of y in the order of a whole application. `sharesOutputs` tells that
/// the order between elements matters too.
std::vector<Halves> divideAtGhosts(const State &state, const nek_operator &op,
                                   std::span<const PartLauncher> parts,
                                   bool sharesOutputs);

} // namespace nek

#endif // NEK_RUNTIME_LAUNCH_GHOSTOVERLAP_H
