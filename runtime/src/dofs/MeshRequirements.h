// What an operator needs of a mesh, beyond what any mesh must have.

#ifndef NEK_RUNTIME_DOFS_MESHREQUIREMENTS_H
#define NEK_RUNTIME_DOFS_MESHREQUIREMENTS_H

#include "dofs/ElementSet.h"

namespace nek {

/// Fails if the part divides by det J where that vanishes on one of its
/// elements.
void checkDivisions(const State &state, const nek_operator &op,
                    const nek_part &part, const ElementSet &elementSet);

/// Fails unless the operator's `dS` is right across these faces, each of which
/// may be one side of a periodic pair.
void checkSeams(const State &state, const nek_operator &op,
                std::span<const Entity> seams, const Positions &positions);

/// Fails if a function has several components, and a map that was built from
/// this mesh would join them as they are across a rotation.
void checkComponents(const State &state, const Connectivity &mesh,
                     const nek_function &function);

} // namespace nek

#endif // NEK_RUNTIME_DOFS_MESHREQUIREMENTS_H
