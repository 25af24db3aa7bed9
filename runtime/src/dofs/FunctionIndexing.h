// How kernels reach a function: ordering and constraints as maps and signs.

#ifndef NEK_RUNTIME_DOFS_FUNCTIONINDEXING_H
#define NEK_RUNTIME_DOFS_FUNCTIONINDEXING_H

#include "dofs/ElementSet.h"
#include "state/Caches.h"
#include "state/Constraints.h"

namespace nek {

/// Derived arrays, which must last as long as an argument points to them.
using Holdings = std::vector<std::shared_ptr<const Buffer>>;

class FunctionIndexing {
public:
  /// What becomes of the caller's signs.
  enum class Signs : uint8_t { Kept, Squared, Ignored };

  /// Constrained entries get the sign 0.
  FunctionIndexing(const State &state, const Layout &layout, Signs treatment,
                   const Constraints *constraints = nullptr);

  /// Whether all kernels go through a map, the caller's or a generated one.
  bool isMapped() const;

  /// Sets the argument's stride, map and signs. Gives the offset of its data
  /// in the vector, in bytes.
  int64_t describe(nek_array &argument, const ElementSet &elementSet,
                   Caches &caches, Holdings &holdings) const;

  /// Whether any sign may be other than 1.
  bool hasSigns(const ElementSet &elementSet) const;

  /// [component][element][local dof]. Without constraints, just one component.
  std::vector<int8_t> readSigns(const ElementSet &elementSet) const;

  /// Tells the DoFs and signs on an element set from any others.
  struct SignsKey {
    ElementSet::DofsKey dofs;
    Signs treatment;
    /// These two are 0 without constraints.
    Revision constraints;
    int64_t offset;

    auto operator<=>(const SignsKey &) const = default;
  };

  SignsKey signsKey(const ElementSet &elementSet) const;

  const Layout layout;

private:
  Buffer deriveMap(const ElementSet &elementSet) const;

  const State &state;
  Signs treatment;
  /// Null if none is in this function.
  const Constraints *constraints;
};

/// Of functions that follow one another in a vector.
std::vector<FunctionIndexing> indexingsOf(const State &state,
                                          std::span<const int64_t> functions,
                                          FunctionIndexing::Signs treatment,
                                          const Constraints *constraints);

} // namespace nek

#endif // NEK_RUNTIME_DOFS_FUNCTIONINDEXING_H
