// An order of elements in which neighbours are close.

#ifndef NEK_RUNTIME_GEOMETRY_HILBERTORDER_H
#define NEK_RUNTIME_GEOMETRY_HILBERTORDER_H

#include <cstdint>
#include <span>

namespace nek {

/// Lists the elements along a Hilbert curve through their centres.
/// `coordinates` is [element][node][dim].
void orderAlongCurve(int64_t dim, std::span<const double> coordinates,
                     std::span<int64_t> order);

} // namespace nek

#endif // NEK_RUNTIME_GEOMETRY_HILBERTORDER_H
