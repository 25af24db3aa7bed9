// How kernels reach a function: ordering and constraints as maps and signs.

#ifndef NEK_RUNTIME_ACCESS_H
#define NEK_RUNTIME_ACCESS_H

#include "Caches.h"
#include "Constraints.h"
#include "Region.h"

namespace nek {

/// Derived arrays, which must last as long as an argument points to them.
using Holdings = std::vector<std::shared_ptr<const Buffer>>;

class Access {
public:
  /// What becomes of the caller's signs.
  enum class Signs : uint8_t { Kept, Squared, Ignored };

  /// Constrained entries get the sign 0.
  Access(const State &state, const Layout &layout, Signs treatment,
         const Constraints *constraints = nullptr);

  /// Whether all kernels go through a map, the caller's or a generated one.
  bool isMapped() const;

  /// Sets the argument's stride, map and signs. Gives the offset of its data
  /// in the vector, in bytes.
  int64_t describe(nek_array &argument, const Region &region, Caches &caches,
                   Holdings &holdings) const;

  /// Whether any sign may be other than 1.
  bool hasSigns(const Region &region) const;

  /// [component][element][local dof]. Without constraints, just one component.
  std::vector<int8_t> readSigns(const Region &region) const;

  /// Tells the DoFs and signs on a region from any others.
  Key key(const Region &region) const;

  const Layout layout;

private:
  Buffer deriveMap(const Region &region) const;

  const State &state;
  Signs treatment;
  /// Null if none is in this function.
  const Constraints *constraints;
};

} // namespace nek

#endif // NEK_RUNTIME_ACCESS_H
