// The stages that give each kind of result.

#ifndef NEK_RUNTIME_APPLY_RESULTS_H
#define NEK_RUNTIME_APPLY_RESULTS_H

#include "assembly/PatternTracker.h"
#include "stages/StageGraph.h"

namespace nek {

/// Fills the graph of nek_apply.
void addApplication(StageGraph &graph, const nek_operator &op);

/// Fills the graph of nek_csr_values, for an operator that writes matrices.
void addAssembly(StageGraph &graph, const PatternTracker &sparsity);

/// The values of y in nek_apply.
int64_t outputSize(const State &state, const nek_operator &op);

} // namespace nek

#endif // NEK_RUNTIME_APPLY_RESULTS_H
