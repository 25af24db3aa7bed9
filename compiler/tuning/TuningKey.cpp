// What identifies an operator on a block, in a tuning file.
//
// Users keep those files. A change to any text or number that is made here
// turns their entries stale.

#include "tuning/TuningKey.h"

#include "algebra/Fingerprint.h"
#include "program/Spelling.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <set>

using llvm::formatv;
using llvm::to_underlying;

namespace nekc {

/// Ends the fingerprints that nekc 0.1 may have computed otherwise.
static constexpr llvm::StringLiteral kRevision = "-2";

static std::string spell(const Rule &rule) {
  return formatv("{0} {1} {2} {3} {4}", int{to_underlying(rule.family)},
                 rule.counts[0], rule.counts[1], rule.counts[2],
                 rule.face.value_or(-1));
}

namespace {

/// Gathers facts about an operator, in any order, into one number.
class Summary {
public:
  Summary(const Program &program, const Block &block)
      : program(program), block(block) {}

  void addFact(const std::string &fact) { sum += llvm::xxh3_64bits(fact); }
  void addPart(const Operator::Part &part);
  void addNodes(const Element &element);
  /// Its name, which unlike its index is the same beside any other operators.
  std::string useFunction(int index);

  uint64_t sum = 0;
  std::set<int> spaces;
  /// Whether nekc 0.1 may have had other expressions for the same source.
  bool isRevised = false;

private:
  std::string spellLeaf(const Leaf &leaf);
  std::vector<uint64_t> fingerprints(llvm::ArrayRef<algebra::Expr> roots);

  const Program &program;
  const Block &block;
};

} // namespace

std::string Summary::useFunction(int index) {
  if (index < 0)
    return "";
  const Function &function = program.functions[index];
  spaces.insert(function.space);
  return formatv("{0}:{1}[{2}]", function.name, program.spaces[function.space],
                 function.components);
}

std::string Summary::spellLeaf(const Leaf &leaf) {
  auto spellAs = [&](const std::string &name) -> std::string {
    return formatv("{0} {1} {2}", name, leaf.component, leaf.direction);
  };
  switch (leaf.kind) {
  case Leaf::Kind::Function:
    return spellAs("function " + useFunction(leaf.index));
  case Leaf::Kind::Coordinate:
    isRevised |= leaf.direction == kApexResidue || block.shape == Shape::Seg;
    return spellAs("coordinate");
  case Leaf::Kind::Vertex:
    return spellAs("vertex " + std::to_string(leaf.index));
  case Leaf::Kind::Param:
    return spellAs("param " + program.params[leaf.index].name);
  case Leaf::Kind::Weight:
    return "weight";
  case Leaf::Kind::Side: {
    const FaceSet &set = program.faceSets[leaf.index];
    return formatv("side {0} {1} {2}", int{to_underlying(set.kind)}, set.tag,
                   set.vertices);
  }
  // The order of an exchange's components is the compiler's own affair.
  case Leaf::Kind::OwnTrace:
    return "own trace";
  case Leaf::Kind::NeighbourTrace:
    return "neighbour's trace";
  case Leaf::Kind::Measure:
    return "measure " + spell(block.measures[leaf.index].rule);
  }
  llvm_unreachable("unknown kind of leaf");
}

std::vector<uint64_t>
Summary::fingerprints(llvm::ArrayRef<algebra::Expr> roots) {
  using algebra::Expr;
  // The same expressions, with leaves that are numbered by what they mean.
  algebra::Graph graph;
  auto copy = [&](Expr expr, llvm::ArrayRef<Expr> operands) {
    const algebra::Node &node = program.graph[expr];
    isRevised |= has(node.op, algebra::kChoice) || node.op == algebra::Op::Pow;
    if (node.op == algebra::Op::Constant)
      return graph.constant(node.value);
    if (node.op == algebra::Op::Leaf)
      return graph.leaf(static_cast<unsigned>(
          llvm::xxh3_64bits(spellLeaf(program.leaves[node.leaf]))));
    return graph.apply(node.op, operands);
  };
  const std::vector<Expr> copies =
      algebra::propagate<Expr>(program.graph, roots, copy);
  return algebra::fingerprints(graph, copies, algebra::Equality::Rational);
}

void Summary::addPart(const Operator::Part &part) {
  const bool isOutput = part.stage == Operator::Part::Stage::Output;
  std::vector<std::string> places;
  std::vector<algebra::Expr> values;
  for (const Integral &integral : part.integrals) {
    for (const Term &term : integral.terms) {
      const std::string test =
          isOutput ? formatv("{0} {1} {2}", useFunction(term.function),
                             term.component, term.direction)
                         .str()
                   : "trace";
      places.push_back(formatv("{0} {1} {2} {3} {4} {5}", spell(integral.rule),
                               integral.collocated, test,
                               useFunction(term.trialFunction),
                               term.trialComponent, term.trialDirection));
      values.push_back(term.value);
    }
  }
  for (const Mass &mass : part.masses) {
    places.push_back(
        formatv("mass {0} {1}", program.spaces[mass.space], spell(mass.rule)));
    values.push_back(mass.volume);
  }
  for (auto [place, value] : llvm::zip_equal(places, fingerprints(values)))
    addFact(formatv("{0} = {1}", place, value));
}

void Summary::addNodes(const Element &element) {
  for (auto [index, node] : llvm::enumerate(element.listedNodes))
    addFact(formatv("node {0} {1:f12} {2:f12} {3:f12}", index, node[0], node[1],
                    node[2]));
}

TuningKey makeTuningKey(const Program &program, const Operator &op, int block,
                        Target target, llvm::StringRef processor,
                        bool singlePrecision) {
  const Block &cells = program.blocks[block];
  Summary summary(program, cells);
  summary.addFact(formatv("kind {0} {1}", int{to_underlying(op.kind)},
                          int{to_underlying(op.inverseMass)}));
  for (int input : op.inputs)
    summary.addFact("input " + summary.useFunction(input));
  for (int output : op.outputs)
    summary.addFact("output " + summary.useFunction(output));
  for (const Operator::Part &part : op.parts)
    if (part.block == block)
      summary.addPart(part);
  summary.addNodes(cells.geometry);

  std::set<std::string> spaces;
  for (int space : summary.spaces) {
    const std::optional<Element> &element = cells.elements[space];
    if (!element || space == kElementSpace)
      continue;
    summary.addNodes(*element);
    spaces.insert(program.spaces[space] + " = " + spell(*element));
  }
  return {op.name,
          cells.name,
          name(target),
          processor.str(),
          singlePrecision ? "f32" : "f64",
          std::string(name(cells.shape)),
          cells.affine ? "affine" : spell(cells.geometry),
          cells.interleave == 1
              ? "elementwise"
              : formatv("interleaved({0})", cells.interleave).str(),
          llvm::join(spaces, "; "),
          llvm::utohexstr(summary.sum, /*LowerCase=*/true, /*Width=*/16) +
              (summary.isRevised ? kRevision.str() : "")};
}

Match match(TuningKey tuned, const TuningKey &wanted) {
  if (tuned == wanted)
    return Match::Exact;
  if (llvm::StringRef(tuned.fingerprint).ends_with(kRevision) ||
      !llvm::StringRef(wanted.fingerprint).ends_with(kRevision))
    return Match::None;
  tuned.fingerprint += kRevision;
  if (tuned == wanted)
    return Match::Unrevised;
  tuned.fingerprint = wanted.fingerprint;
  return tuned == wanted ? Match::ButForFingerprint : Match::None;
}

std::vector<int> blocksOf(const Operator &op) {
  std::set<int> blocks;
  for (const Operator::Part &part : op.parts)
    blocks.insert(part.block);
  return {blocks.begin(), blocks.end()};
}

} // namespace nekc
