// Elements and rules in a user's words.

#ifndef NEKC_PROGRAM_SPELLING_H
#define NEKC_PROGRAM_SPELLING_H

#include "element/Element.h"

namespace nekc {

/// "lagrange(2, 2)". Tuning files hold this text, so it must not change.
std::string spell(const Element &element);

/// "gauss(3, 3): 9 points".
std::string describe(const Rule &rule);

} // namespace nekc

#endif // NEKC_PROGRAM_SPELLING_H
