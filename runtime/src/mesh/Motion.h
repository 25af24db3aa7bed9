// Rigid motions, as between the two sides of a period.

#ifndef NEK_RUNTIME_MESH_MOTION_H
#define NEK_RUNTIME_MESH_MOTION_H

#include "mesh/Positions.h"

namespace nek {

/// The proper rigid motion that takes one outline to another, if they are
/// congruent.
class Motion {
public:
  Motion(const Outline &from, const Outline &to);

  bool moves(const Vector &a, const Vector &b, double slack) const;
  bool moves(const Outline &a, const Outline &b) const;

private:
  struct Frame {
    Vector locate(const Vector &point) const;

    Vector origin, along, normal;
  };

  Frame from, to;
};

/// Whether a rotation about a coordinate axis takes one outline to the other.
bool turnsAbout(int axis, const Outline &from, const Outline &to);

} // namespace nek

#endif // NEK_RUNTIME_MESH_MOTION_H
