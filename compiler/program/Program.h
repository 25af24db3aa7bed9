// A checked source file: what the front end hands on.
//
// Nothing here can be wrong any more. Tensors are scalarised, and derivatives
// are in reference coordinates.

#ifndef NEKC_PROGRAM_PROGRAM_H
#define NEKC_PROGRAM_PROGRAM_H

#include "algebra/Graph.h"
#include "element/Element.h"

#include <string>

namespace nekc {

struct SourcePosition {
  std::string file;
  int line = 0;
  int column = 0;
};

/// Spaces are the two built-in ones, then those declared.
inline constexpr int kElementSpace = 0;
inline constexpr int kPointsSpace = 1;

/// The role is the declared one. It does not say which way a function goes: an
/// adjoint reads test functions and writes trial functions.
struct Function {
  enum class Role : uint8_t { Trial, Test, Field };

  std::string name;
  Role role = Role::Trial;
  int space = 0;
  int components = 1;
  /// A field that the run time fills, and no user: at each DoF, one over the
  /// number of element entries that the maps send there.
  bool isShare = false;

  bool operator==(const Function &) const = default;
};

struct Param {
  std::string name;
  int size = 1;
  /// Row-major; empty where there is no default.
  std::vector<double> defaults;
  std::vector<int> extents = {};
};

/// What a leaf of the expression graph stands for.
struct Leaf {
  enum class Kind : uint8_t {
    /// A component of input function or field `index` at the point.
    Function,
    /// A component of x at the point.
    Coordinate,
    /// A component of x at vertex `index`, in lattice order.
    Vertex,
    /// An entry of param `index`.
    Param,
    /// The rule's weight on the reference cell, or on a face's own.
    Weight,
    /// At the rule's face: 0 if it is not in face set `index`, -1 if the
    /// element is its minus side, and 1 otherwise.
    Side,
    /// A component of exchange `index` at the point, as this element wrote it,
    /// and as its neighbour did. An exchange with one point serves any rule.
    OwnTrace,
    NeighbourTrace,
    /// The block's measure `index`.
    Measure,
  };

  Kind kind = Kind::Weight;
  int index = 0;
  int component = 0;
  /// For functions and coordinates: kValue, the xi to differentiate in, or a
  /// secondDerivative.
  int direction = kValue;

  auto operator<=>(const Leaf &) const = default;
};

/// Adds sum_q value(q) * phi_i(q) to entry i of a component of a test function,
/// with phi the basis of its space, or that basis' derivative in xi_direction.
struct Term {
  int function = 0;
  int component = 0;
  int direction = kValue;
  algebra::Expr value = 0;
  /// In a diagonal or a matrix, the value is the coefficient of this function
  /// among the columns, and is free of them all. Elsewhere there is none.
  int trialFunction = -1;
  int trialComponent = 0;
  int trialDirection = kValue;

  bool operator==(const Term &) const = default;
};

/// All terms under one rule, in the cell or on one face. The weight and the
/// measure are part of their values; a term is never zero, and no two differ in
/// their value alone.
struct Integral {
  Rule rule;
  /// Whether functions, but not the coordinates, take the collocation
  /// derivative. Those in `points` always do.
  bool collocated = false;
  std::vector<Term> terms;
  /// Whether `auto` wanted more points than a rule can have.
  bool isCapped = false;

  bool operator==(const Integral &) const = default;
};

/// A choice among the faces of any block.
struct FaceSet {
  enum class Kind : uint8_t { Boundary, Tagged, Interior };

  Kind kind = Kind::Boundary;
  std::string tag = {};
  /// Only faces with so many vertices; 0 for all.
  int vertices = 0;
  /// Of interior faces: the blocks that may be on the other side.
  std::vector<int> neighbours = {};
  /// Only the face of each cell with this number.
  std::optional<int> face = {};

  bool operator==(const FaceSet &) const = default;
};

/// Values at points on faces of one shape, which elements hand to their
/// neighbours. A component means the same on every block.
struct Exchange {
  /// On any face of that shape.
  Rule rule;
  int components = 0;
  /// Whether the stage of fixed traces writes it. Only neighbours read it then.
  bool isFixed = false;
};

/// A space's element mass matrix: sum_q w_q volume(q) phi_i(q) phi_j(q). It is
/// regular.
struct Mass {
  int space = 0;
  Rule rule;
  /// |det J|; or 1 where that is constant, and the terms are divided by it.
  algebra::Expr volume = 0;

  bool operator==(const Mass &) const = default;
};

struct Block {
  std::string name;
  Shape shape = Shape::Seg;
  /// Whether `geometry = affine`; the element is then of degree 1.
  bool affine = false;
  Element geometry;
  /// Elements per group of an interleaved layout; 1 is `elementwise`.
  int interleave = 1;
  /// The rule of the space `points`, if the block has one.
  std::optional<Rule> rule;
  /// By space. Missing where the space does not exist on this block, and then
  /// no operator uses it.
  std::vector<std::optional<Element>> elements;
  /// det(dx/dxi), with its sign. Where it is constant over an element it uses
  /// only `Vertex` leaves.
  algebra::Expr jacobianDeterminant = 0;
  /// The volume and the faces' areas, where J varies and an operator uses them.
  /// Each is the sum of one term over the points.
  std::vector<Integral> measures = {};
  SourcePosition position;
};

/// Every operator is written as a form. An interpolation tests, without weight,
/// against a function in `points`, or against one in a space with nodes, under
/// the rule of those nodes and times that space's share. One number tests
/// against a function in `element`, and its output is then summed. All of these
/// are called "value".
struct Operator {
  enum class Kind : uint8_t {
    Form,
    /// Has only terms that pair outputs[i] with columns[i], in one component.
    Diagonal,
    /// Writes [element][row][column].
    Matrix,
  };

  /// Where element mass matrices are solved with.
  enum class InverseMass : int8_t { Inputs = -1, None, Outputs };

  /// One kernel, with its set-up.
  struct Part {
    /// A part that writes traces has an integral for each face of each of its
    /// exchanges, with a term for each component. A term's `function` is then
    /// the exchange, and its value is written as it is. Fixed traces are free
    /// of the inputs, and of the fields too where there are no inputs.
    enum class Stage : uint8_t { FixedTraces, Traces, Output };

    int block = 0;
    /// Empty for a form that is zero.
    std::vector<Integral> integrals;
    Stage stage = Stage::Output;
    /// A face set, if the part is only for the elements with a face in it. Each
    /// block of the operator has one output part for all its elements, which
    /// comes before the others. One part of a block writes an exchange, and
    /// those that read it have the same selection.
    std::optional<int> selection = {};
    /// Tells a block's kernels apart. Empty for that one part.
    std::string label = {};
    /// With an inverse mass: one for each space of that side that the part
    /// uses.
    std::vector<Mass> masses = {};

    bool operator==(const Part &) const = default;
  };

  std::string name;
  Kind kind = Kind::Form;
  /// Indices of functions, in the order of x and of y.
  std::vector<int> inputs;
  std::vector<int> outputs;
  /// For the diagonal or matrix of an operator: that operator's inputs.
  std::vector<int> columns;
  /// For the diagonal, matrix or adjoint of an operator: that one's index.
  int action = -1;
  /// Whether it is only there as a diagonal's action.
  bool hidden = false;
  bool isNumber = false;
  InverseMass inverseMass = InverseMass::None;
  /// By stage.
  std::vector<Part> parts;
  SourcePosition position;
};

struct Program {
  /// "helmholtz_cells", with the part's label if it has one.
  std::string nameOf(const Operator &op, const Operator::Part &part) const {
    return op.name + "_" + blocks[part.block].name +
           (part.label.empty() ? "" : "_") + part.label;
  }

  int dim = 0;
  std::vector<std::string> spaces;
  std::vector<Function> functions;
  std::vector<Param> params;
  std::vector<Block> blocks;
  /// Those to compile, in declaration order, then the hidden ones.
  std::vector<Operator> operators;
  std::vector<FaceSet> faceSets;
  /// Each belongs to one operator.
  std::vector<Exchange> exchanges;

  algebra::Graph graph;
  /// By the graph's leaf ids.
  std::vector<Leaf> leaves;
};

} // namespace nekc

#endif // NEKC_PROGRAM_PROGRAM_H
