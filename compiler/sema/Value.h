// What an expression evaluates to.

#ifndef NEKC_SEMA_VALUE_H
#define NEKC_SEMA_VALUE_H

#include "program/Program.h"
#include "sema/Symbols.h"
#include "syntax/Diagnostics.h"
#include "syntax/Lexer.h"

#include <set>
#include <variant>

namespace nekc::frontend {

struct Builtin;
struct Declaration;
struct NodeList;

/// The value of whatever had an error. It spreads, and causes no further ones.
struct Invalid {};

struct Condition {
  Expr expr = 0;
};

/// A string, which names a file.
struct FileName {
  Token token;
};

/// A built-in name that stands only for itself.
enum class Word : uint8_t { Affine, Equispaced, Gmsh };

/// One number for all directions, or one each.
using PerDirection = llvm::SmallVector<int, 3>;

/// A family with its degrees: an element, once it has a shape.
struct Basis {
  Family family = Family::Lagrange;
  PerDirection degrees;
  NodeSet nodes = NodeSet::Default;
  Range origin;
  /// For NodeSet::Listed.
  const NodeList *list = nullptr;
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

/// Tells one evaluation of a piece of text from all others, and is the same on
/// every block: a hash of where it stands, and of the calls that led to it.
using Occurrence = uint64_t;

/// What an integral is over.
struct Domain {
  enum class Kind : uint8_t { Cell, Boundary, Interior };

  Kind kind = Kind::Cell;
  /// Of the boundary; empty for all of it.
  llvm::StringRef tag = {};

  // Both sides of an interior face must find the same integral, so each keeps
  // the identity that it was written with.
  Occurrence occurrence = 0;
  llvm::SMLoc written = {};
  /// The blocks that an operator which it came through is not on.
  std::set<int> excluded = {};

  bool operator==(const Domain &) const = default;
};

struct Measure {
  Domain::Kind kind = Domain::Kind::Cell;
  llvm::StringRef tag = {};
  /// Missing for the block's.
  std::optional<Quadrature> quadrature = {};
};

/// Where and how an integrand is sampled.
struct Sampling {
  Rule rule;
  /// As in Integral.
  bool collocated = false;
  /// On faces, in place of `rule`: one for each.
  std::vector<Rule> faceRules = {};
  /// As in Integral.
  bool isCapped = false;

  bool operator==(const Sampling &) const = default;
};

/// Integrals. No two have the same domain and sampling.
struct Form {
  struct Part {
    Sampling sampling;
    Expr integrand = 0;
    Domain domain = {};

    bool isInterior() const { return domain.kind == Domain::Kind::Interior; }
    bool operator==(const Part &) const = default;
  };

  llvm::SmallVector<Part, 1> parts;
  Operator::InverseMass inverseMass = Operator::InverseMass::None;

  bool hasInverseMass() const {
    return inverseMass != Operator::InverseMass::None;
  }
};

/// The functions in an operator's x and y, by index.
struct Ports {
  std::vector<int> inputs;
  std::vector<int> outputs;

  bool isInput(const Symbol &symbol) const {
    return symbol.kind == Symbol::Kind::Function &&
           llvm::is_contained(inputs, symbol.index);
  }
};

/// An operator that knows its ports, where a form has those of its text.
struct Operation {
  /// Whatever their declared roles, outputs are its test symbols.
  Form form;
  Ports ports;
  /// The built-in that made it.
  llvm::StringRef maker = {};
  Operator::Kind kind = Operator::Kind::Form;
  /// An interpolation and its adjoint sum over points without weights.
  bool isIntegral = true;
};

/// The last two are functions: built in, and a `def`.
using Value = std::variant<Invalid, Tensor, Condition, FileName, Word, Shape,
                           Basis, Space, Quadrature, Layout, Measure, Form,
                           Operation, const Builtin *, const Declaration *>;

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

#endif // NEKC_SEMA_VALUE_H
