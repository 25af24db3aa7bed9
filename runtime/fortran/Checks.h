// Checks of what a Fortran program passes, in its own terms.

#ifndef NEK_RUNTIME_FORTRAN_CHECKS_H
#define NEK_RUNTIME_FORTRAN_CHECKS_H

#include "base/Error.h"

#include <algorithm>
#include <limits>
#include <span>

namespace nek::fortran {

template <typename... Parts>
void requirePrecision(int64_t valueBytes, int64_t expected,
                      const Parts &...what) {
  if (valueBytes != expected)
    fail(NEK_ERROR_ARGUMENT, what..., " must be real", 8 * expected,
         ", and not real", 8 * valueBytes);
}

template <typename T, typename... Parts>
void requireNumbers(std::span<const T> numbers, int64_t lowest, int64_t highest,
                    const Parts &...what) {
  T least = std::numeric_limits<T>::max(), most = static_cast<T>(lowest);
  for (T number : numbers) {
    least = std::min(least, number);
    most = std::max(most, number);
  }
  if (least < lowest)
    fail(NEK_ERROR_ARGUMENT, what..., " has the entry ", least,
         ", but Fortran's numbers start at 1");
  if (!numbers.empty() && most > highest)
    fail(NEK_ERROR_ARGUMENT, what..., " has the entry ", most,
         ", but the last is ", highest);
}

} // namespace nek::fortran

#endif // NEK_RUNTIME_FORTRAN_CHECKS_H
