// A small conforming mesh of any shapes, grown by gluing cells together.

#ifndef NEKC_ORACLE_PATCH_H
#define NEKC_ORACLE_PATCH_H

#include "oracle/Mesh.h"
#include "program/Program.h"

namespace nekc::harness {

/// So many elements of each block, inside the unit cube. Each is glued to an
/// earlier one by a random face in a random orientation, so about half are
/// mirrored. Blocks take turns to meet by each kind of face that they share.
/// Cells are skewed, and curved where the geometry allows. They may overlap.
std::vector<Mesh> growPatch(const Program &program, llvm::ArrayRef<int> counts,
                            Random &random);

} // namespace nekc::harness

#endif // NEKC_ORACLE_PATCH_H
