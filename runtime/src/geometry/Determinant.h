// The sign of det J over a whole element, from its samples.

#ifndef NEK_RUNTIME_GEOMETRY_DETERMINANT_H
#define NEK_RUNTIME_GEOMETRY_DETERMINANT_H

#include "base/Descriptor.h"

#include <array>

namespace nek {

/// Serves one thread, and the elements of one block.
class Determinant {
public:
  struct Signs {
    bool isFinite = true;
    bool positive = false;
    bool negative = false;
    bool vanishesInside = false;
    bool vanishesOnRim = false;
    /// The faces on all of which it vanishes.
    int zeroFaces = 0;
  };

  Determinant(const nek_block &block, int64_t dim);

  /// A value no larger than `noise` counts as zero.
  Signs signsOf(std::span<const double> samples, double noise);

private:
  struct Axis {
    int64_t indexOf(int64_t sample) const { return sample / stride % count; }

    int64_t count = 1;
    int64_t stride = 1;
    const double *points = nullptr;
    /// [coefficient][sample].
    std::vector<double> toBernstein;
  };

  /// A polynomial's Bernstein coefficients on a box. They bound it, and those
  /// at the corners are its values.
  using Net = std::vector<double>;

  void findZeros(std::span<const double> samples, double noise,
                 Signs &signs) const;
  /// Sets `whole`.
  void findNet(std::span<const double> samples, double sign);
  double lowestCorner(const Net &net) const;
  const Axis &roughestAxis(const Net &net) const;
  static std::array<Net, 2> halves(const Net &net, const Axis &axis);
  bool fallsBelow(Net net, double level) const;

  /// None where det J is constant.
  std::vector<Axis> axes;
  bool isExact;
  /// Lebesgue's constant: det J strays from the middle of its samples' range by
  /// at most so many times as much as they do.
  double overshoot = 1;
  /// Of the present element.
  Net whole, scratch;
};

} // namespace nek

#endif // NEK_RUNTIME_GEOMETRY_DETERMINANT_H
