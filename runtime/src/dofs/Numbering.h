// The numbers of DoFs: a continuous map, and those on a set of faces.

#ifndef NEK_RUNTIME_DOFS_NUMBERING_H
#define NEK_RUNTIME_DOFS_NUMBERING_H

#include "state/State.h"

namespace nek {

/// Gives the space a continuous map on all its blocks, or changes nothing.
void buildMap(State &state, int64_t space);

/// Ascending: the DoFs whose functions do not vanish on a tag's faces, or on
/// the boundary if `tag` is null.
std::vector<int32_t> boundaryDofs(const State &state, int64_t space,
                                  const char *tag);

} // namespace nek

#endif // NEK_RUNTIME_DOFS_NUMBERING_H
