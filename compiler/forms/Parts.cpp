// An operator's parts on one block, for all but its interior faces.

#include "forms/Parts.h"

#include "forms/Splitting.h"
#include "sema/Integrals.h"

#include "llvm/ADT/MapVector.h"

namespace nekc::frontend {
namespace {

/// One for each space on the side of the operation's inverse mass.
std::optional<std::vector<Mass>>
massesOf(BlockWriter &writer, const Operation &operation, Range range) {
  std::vector<Mass> masses;
  if (!operation.form.hasInverseMass())
    return masses;
  Operator::InverseMass side = operation.form.inverseMass;
  for (int index : side == Operator::InverseMass::Inputs
                       ? operation.ports.inputs
                       : operation.ports.outputs) {
    int space = writer.context.functions.at(index).space;
    if (std::ranges::count(masses, space, &Mass::space) > 0)
      continue;
    std::optional<Rule> rule = massRule(writer.context, index, range);
    if (!rule)
      return std::nullopt;
    masses.push_back({space, *rule, writer.pullBack.volume(side)});
  }
  return masses;
}

/// Most elements at the boundary have one face there. So each face of a large
/// element gets a kernel of its own, unless all would repeat a costly solve.
bool splitsBoundary(const Block &block, const Context &context,
                    const Operator &op, llvm::ArrayRef<Mass> masses) {
  constexpr int kLargeElement = 27;
  return op.kind == Operator::Kind::Form && dimension(block.shape) == 3 &&
         (masses.empty() || hasConstantJacobian(block)) &&
         llvm::any_of(op.outputs, [&](int output) {
           return dofCount(context.functions.at(output).element) >=
                  kLargeElement;
         });
}

} // namespace

int indexOf(Program &program, const FaceSet &faceSet) {
  auto index = llvm::find(program.faceSets, faceSet) - program.faceSets.begin();
  if (index == std::ssize(program.faceSets))
    program.faceSets.push_back(faceSet);
  return static_cast<int>(index);
}

void BlockWriter::addIntegral(const Symbols &symbols,
                              llvm::ArrayRef<Term> terms, const Site &site,
                              Operator::InverseMass inverseMass,
                              std::vector<Integral> &integrals) {
  std::vector<Term> integrated =
      pullBack.integrated(symbols, terms, site, inverseMass);
  if (!integrated.empty())
    integrals.push_back(
        {site.rule, false, std::move(integrated), site.isCapped});
}

void BlockWriter::addParts(const Operation &operation, Operator &op,
                           Range range) {
  std::optional<std::vector<Mass>> masses = massesOf(*this, operation, range);
  if (!masses)
    return;
  Operator::Part whole = {.block = block, .integrals = {}, .masses = *masses};
  llvm::MapVector<int, Operator::Part> boundaries;
  bool isByFace = splitsBoundary(program.blocks[block], context, op, *masses);
  const Symbols &symbols = context.symbols;
  for (const Form::Part &part : operation.form.parts) {
    if (part.isInterior())
      continue;
    std::optional<Expr> integrand = withLimits(context, part.integrand, range);
    std::optional<std::vector<Term>> terms =
        integrand ? split(context, *integrand, op, range) : std::nullopt;
    if (!terms)
      return;
    if (part.domain.kind == Domain::Kind::Cell) {
      Site site = {part.sampling.rule};
      *terms = operation.isIntegral
                   ? pullBack.integrated(symbols, *terms, site, op.inverseMass)
                   : pullBack.sampled(symbols, *terms, site);
      if (!terms->empty())
        whole.integrals.push_back({site.rule, part.sampling.collocated,
                                   std::move(*terms), part.sampling.isCapped});
      continue;
    }

    llvm::StringRef tag = part.domain.tag;
    for (const Rule &rule : part.sampling.faceRules) {
      FaceSet set = {tag.empty() ? FaceSet::Kind::Boundary
                                 : FaceSet::Kind::Tagged,
                     tag.str()};
      std::string label = "ds";
      if (isByFace) {
        set.face = rule.face;
        label += std::to_string(rule.face.value());
      }
      int faceSet = indexOf(program, set);
      Operator::Part &boundary = boundaries[faceSet];
      boundary.block = block;
      boundary.selection = faceSet;
      boundary.label = tag.empty() ? label : label + "_" + tag.str();
      boundary.masses = *masses;
      if (context.spendOnTraversal(valuesOf(*terms), range))
        addIntegral(symbols, *terms,
                    {rule, faceSet, {}, part.sampling.isCapped}, op.inverseMass,
                    boundary.integrals);
    }
    context.limitSize(program.graph, range);
  }
  op.parts.push_back(std::move(whole));
  for (Operator::Part &boundary : llvm::make_second_range(boundaries))
    if (!boundary.integrals.empty())
      op.parts.push_back(std::move(boundary));
}

} // namespace nekc::frontend
