// What an expression evaluates to.

#ifndef NEKC_FRONTEND_VALUE_H
#define NEKC_FRONTEND_VALUE_H

#include "element/Element.h"
#include "frontend/Diagnostics.h"
#include "frontend/Tensor.h"

#include <variant>

namespace nekc::frontend {

struct Builtin;
struct Declaration;

/// The value of whatever had an error. It spreads, and causes no further ones.
struct Invalid {};

struct Condition {
  Expr expr = 0;
};

/// A string, which names a file.
struct FileName {};

/// A built-in name that stands only for itself.
enum class Word : uint8_t { Affine, Equispaced, Gmsh };

/// One number for all directions, or one each.
using PerDirection = llvm::SmallVector<int, 3>;

/// A family with its degrees: an element, once it has a shape.
struct Basis {
  Family family = Family::Lagrange;
  PerDirection degrees;
  /// Missing for a set that is not supported.
  std::optional<NodeSet> nodes = NodeSet::Default;
  Range origin;
};

struct Space {
  /// Into Program::spaces.
  int index = 0;
  /// Missing for `points`.
  std::optional<Basis> basis;
};

/// A rule, once it has a shape and, for `auto`, an integrand.
struct Quadrature {
  enum class Kind : uint8_t { Auto, Degree, Gauss, Lobatto, Nektar };

  Kind kind = Kind::Auto;
  /// Degrees or point counts, by kind.
  PerDirection numbers = {};
  Range origin = {};
};

struct Layout {
  int interleave = 1;
};

struct Measure {
  /// Missing for the block's.
  std::optional<Quadrature> quadrature;
};

/// Where and how an integrand is sampled.
struct Sampling {
  Rule rule;
  /// As in Integral.
  bool collocated = false;

  bool operator==(const Sampling &) const = default;
};

/// Integrals over the cell. No two have the same sampling.
struct Form {
  struct Part {
    Sampling sampling;
    Expr integrand = 0;
  };

  llvm::SmallVector<Part, 1> parts;
};

/// Values at the block's points.
struct Interpolation {
  Sampling sampling;
  Tensor values;
};

/// The last two are functions: built in, and a `def`.
using Value = std::variant<Invalid, Tensor, Condition, FileName, Word, Shape,
                           Basis, Space, Quadrature, Layout, Measure, Form,
                           Interpolation, const Builtin *, const Declaration *>;

/// A value, and the text that gave it.
struct Operand {
  Value value;
  Range range;

  template <typename T>
  const T *as() const {
    return std::get_if<T>(&value);
  }
  bool isInvalid() const { return as<Invalid>() != nullptr; }
};

/// The scalar expressions that a value holds.
llvm::SmallVector<Expr> scalarsOf(const Value &value);

/// For messages: "a vector of length 3".
std::string describe(const Value &value);
std::string describeTensor(llvm::ArrayRef<int> extents);

/// "a scalar and a form", "two vectors of length 3".
std::string describe(const Value &a, const Value &b);

} // namespace nekc::frontend

#endif // NEKC_FRONTEND_VALUE_H
