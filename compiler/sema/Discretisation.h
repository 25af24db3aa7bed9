// From families and rules as written to elements and points on one shape.

#ifndef NEKC_SEMA_DISCRETISATION_H
#define NEKC_SEMA_DISCRETISATION_H

#include "sema/Context.h"

#include "llvm/Support/Error.h"

namespace nekc::frontend {

/// The highest degree that a rule can integrate exactly.
inline constexpr int kMaxRuleDegree = 2 * kMaxPointsPerDirection - 1;

/// The basis of a space or a family with a degree; nothing for `points`.
const Basis *basisOf(const Operand &operand);

/// A space need exist only on the blocks where it is used, so these two leave
/// it to their callers whether to report.
llvm::Expected<Element> elementOn(Shape shape, const Basis &basis);
llvm::Expected<Element> elementOn(const Discretisation &block,
                                  const Space &space);

/// For any rule but `auto`.
std::optional<Sampling> samplingOn(Context &context, Shape shape,
                                   const Quadrature &quadrature);

} // namespace nekc::frontend

#endif // NEKC_SEMA_DISCRETISATION_H
