// The keys of a block.

#include "sema/BlockKeys.h"

#include "sema/Discretisation.h"

#include "llvm/ADT/Sequence.h"

namespace nekc::frontend {
namespace {

constexpr std::array<llvm::StringRef, 4> kKeys = {"shape", "geometry",
                                                  "quadrature", "layout"};

bool hasNodesAtVertices(const Element &element) {
  return llvm::all_of(
      llvm::seq<int>(vertices(element.shape).size()),
      [&](int vertex) { return nodeAtVertex(element, vertex).has_value(); });
}

class KeyReader {
public:
  KeyReader(const Declaration &declaration, Evaluator &evaluator,
            Context &context)
      : declaration(declaration), evaluator(evaluator), context(context) {}

  std::optional<Block> read() {
    reportUnknownKeys();
    Operand shapeKey = required("shape", "hex");
    const auto *shape = context.expect<Shape>(
        shapeKey,
        "a shape (`seg`, `quad`, `tri`, `hex`, `tet`, `prism`, `pyr`)");
    if (!shape)
      return std::nullopt;
    context.shape = *shape;

    Discretisation discretisation;
    readGeometry(*shape, discretisation);
    readQuadrature(*shape, discretisation);
    Block block;
    block.name = declaration.name.text;
    block.shape = *shape;
    block.affine = discretisation.affine;
    block.geometry = discretisation.geometry;
    if (discretisation.points)
      block.rule = discretisation.points->rule;
    Operand layoutKey = valueOf("layout").value_or(Operand{Layout(), {}});
    if (const auto *layout = context.expect<Layout>(
            layoutKey, "`elementwise` or `interleaved(width)`"))
      block.interleave = layout->interleave;
    context.discretisation = discretisation;
    return block;
  }

private:
  void reportUnknownKeys() {
    for (const Declaration &entry : declaration.entries) {
      llvm::StringRef key = entry.name.text;
      if (entry.kind != TokenKind::Name || llvm::is_contained(kKeys, key))
        continue;
      hasUnknownKey = true;
      context
          .error(entry.name.range(), "a block has no key `{0}`{1}", key,
                 didYouMean(key, kKeys))
          .hint("the keys are `{0:$[`, `]}`",
                llvm::make_range(kKeys.begin(), kKeys.end()));
    }
  }

  std::optional<Operand> valueOf(llvm::StringRef key) {
    for (const Declaration &entry : declaration.entries)
      if (entry.kind == TokenKind::Name && entry.name.text == key)
        return Operand{evaluator.valueOf(entry), entry.value->range};
    return std::nullopt;
  }

  Operand required(llvm::StringRef key, llvm::StringRef example) {
    if (std::optional<Operand> value = valueOf(key))
      return *value;
    // The unknown key is probably this one, misspelt.
    if (!hasUnknownKey)
      context
          .error(declaration.name.range(), "block `{0}` has no `{1}`",
                 declaration.name.text, key)
          .hint("add one, such as `{0} = {1}`", key, example);
    return {};
  }

  void readGeometry(Shape shape, Discretisation &result) {
    result.affine = true;
    result.geometry = llvm::cantFail(
        elementOn(shape, {Family::Lagrange, {1}, NodeSet::Default, {}}));
    Operand key = required("geometry", "affine");
    if (const auto *word = key.as<Word>(); word && *word == Word::Affine)
      return;
    const Basis *basis = basisOf(key);
    if (!basis) {
      context.mismatch(key, "`affine` or `lagrange(degree)`");
      return;
    }
    if (basis->family != Family::Lagrange || basis->nodes == NodeSet::Gauss ||
        llvm::is_contained(
            llvm::ArrayRef(basis->degrees).take_front(dimension(shape)), 0)) {
      context.error(key.range, "a geometry needs nodes at the cell's vertices")
          .hint("use `lagrange` of degree 1 or more, without `nodes = gauss`");
      return;
    }
    llvm::Expected<Element> element = elementOn(shape, *basis);
    if (!element) {
      context.error(basis->origin, "{0}", toString(element.takeError()));
      return;
    }
    if (basis->list && !hasNodesAtVertices(*element)) {
      context.error(key.range, "a geometry needs nodes at the cell's vertices")
          .hint("`{0}` lacks one", basis->list->path);
      return;
    }
    result.affine = false;
    result.geometry = *element;
  }

  void readQuadrature(Shape shape, Discretisation &result) {
    Operand key = valueOf("quadrature").value_or(Operand{Quadrature(), {}});
    const auto *quadrature = context.expect<Quadrature>(
        key, "a rule such as `auto`, `gauss(4)` or `degree(6)`");
    if (quadrature && (quadrature->kind == Quadrature::Kind::Auto ||
                       quadrature->kind == Quadrature::Kind::Degree)) {
      result.quadrature = *quadrature;
      return;
    }
    if (quadrature)
      result.points = samplingOn(context, shape, *quadrature);
    // The stand-in for a wrong rule has points, so that `points` exists.
    result.quadrature =
        result.points ? *quadrature : Quadrature{Quadrature::Kind::Gauss, {2}};
    result.points = samplingOn(context, shape, result.quadrature);
  }

  const Declaration &declaration;
  Evaluator &evaluator;
  Context &context;
  bool hasUnknownKey = false;
};

} // namespace

std::optional<Block> evaluateKeys(const Declaration &declaration,
                                  Evaluator &evaluator, Context &context) {
  return KeyReader(declaration, evaluator, context).read();
}

} // namespace nekc::frontend
