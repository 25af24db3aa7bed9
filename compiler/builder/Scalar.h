// What an `IRGenerator` hands out: blocks, and expressions at a point.

#ifndef NEKC_BUILDER_SCALAR_H
#define NEKC_BUILDER_SCALAR_H

#include <stdexcept>

namespace nekc::ir {

class Draft;

struct Error : std::runtime_error {
  using runtime_error::runtime_error;
};

/// DoFs or point values on all the elements. Valid while its generator exists.
class Block {
  friend class Draft;
  Block(const Draft *owner, size_t index) : owner(owner), index(index) {}

  const Draft *owner;
  size_t index;
};

/// A number, or an expression that is valid while its generator exists.
class Scalar {
public:
  Scalar(double number) : number(number) {}

  friend Scalar operator-(Scalar a);
  friend Scalar operator+(Scalar a, Scalar b);
  friend Scalar operator-(Scalar a, Scalar b);
  friend Scalar operator*(Scalar a, Scalar b);
  friend Scalar operator/(Scalar a, Scalar b);
  friend Scalar pow(Scalar a, Scalar b);
  friend Scalar min(Scalar a, Scalar b);
  friend Scalar max(Scalar a, Scalar b);
  friend Scalar abs(Scalar a);
  friend Scalar sqrt(Scalar a);
  friend Scalar exp(Scalar a);
  friend Scalar log(Scalar a);
  friend Scalar sin(Scalar a);
  friend Scalar cos(Scalar a);
  friend Scalar tanh(Scalar a);

private:
  friend class Draft;
  Scalar(Draft *owner, unsigned node) : owner(owner), node(node) {}

  double number = 0;
  /// Null for a number.
  Draft *owner = nullptr;
  unsigned node = 0;
};

} // namespace nekc::ir

#endif // NEKC_BUILDER_SCALAR_H
