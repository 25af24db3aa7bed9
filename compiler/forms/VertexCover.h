// The smallest vertex cover of a bipartite graph.

#ifndef NEKC_FORMS_VERTEXCOVER_H
#define NEKC_FORMS_VERTEXCOVER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <optional>
#include <vector>

namespace nekc::frontend {

/// Which left vertices are in the smallest cover that has the most of them. The
/// rest of it is the others' neighbours. `mayVisit` is told of the edges that
/// are about to be visited, and gives up by returning false.
std::optional<std::vector<bool>>
leftOfSmallestCover(llvm::ArrayRef<std::vector<int>> neighboursOfLeft,
                    int rightCount, llvm::function_ref<bool(size_t)> mayVisit);

} // namespace nekc::frontend

#endif // NEKC_FORMS_VERTEXCOVER_H
