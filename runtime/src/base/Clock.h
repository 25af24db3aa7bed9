// Tells what is stale from what is up to date.

#ifndef NEK_RUNTIME_BASE_CLOCK_H
#define NEK_RUNTIME_BASE_CLOCK_H

#include <cstdint>

namespace nek {

/// Counts changes. Whatever was computed at one revision is stale once
/// something that it read has a later one.
using Revision = int64_t;

/// Each setter of a context advances its clock.
class Clock {
public:
  Revision now() const { return latest; }
  /// When a size, an address or a map last changed, and not only values.
  Revision structure() const { return restructured; }

  /// Both give the new revision. The first is for a change of values alone.
  Revision advance() { return ++latest; }
  Revision restructure() { return restructured = ++latest; }

private:
  Revision latest = 1;
  Revision restructured = 1;
};

} // namespace nek

#endif // NEK_RUNTIME_BASE_CLOCK_H
