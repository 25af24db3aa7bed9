// Joins the blocks' integrals over interior faces, and gives them their parts.

#include "forms/InteriorFaces.h"

#include "element/Face.h"
#include "forms/Flux.h"
#include "forms/Splitting.h"

#include "llvm/ADT/Sequence.h"

namespace nekc::frontend {
namespace {

using Stage = Operator::Part::Stage;

/// One block's rules for an integral, by face.
struct Member {
  BlockWriter *writer = nullptr;
  std::vector<Rule> rules;
  bool isCapped = false;

  bool operator==(const Member &) const = default;
};

/// An integral as it is on all its blocks.
struct JointIntegral {
  std::vector<Member> members;
  /// In the first member's context.
  Expr integrand = 0;
  Place place;

  Context &context() const { return members.front().writer->context; }
};

//===----------------------------------------------------------------------===//
// Joining
//===----------------------------------------------------------------------===//

/// An integral on one block.
struct Instance {
  BlockWriter *writer = nullptr;
  const Form::Part *part = nullptr;
};

/// The value of a `BlockConstant`, if it is the same on all these blocks.
std::optional<double> commonValue(llvm::ArrayRef<Instance> instances,
                                  int index) {
  std::optional<double> value;
  for (const Instance &instance : instances) {
    const std::map<int, double> &own = instance.writer->context.ownConstants;
    auto found = own.find(index);
    if (found == own.end() || found->second != value.value_or(found->second))
      return std::nullopt;
    value = found->second;
  }
  return value;
}

void reportDifference(const Program &program, const Instance &instance,
                      int otherBlock) {
  instance.writer->context
      .error(Place(instance.part->domain.written, {}),
             "both sides of a face must have the same integral, but this one "
             "differs between blocks `{0}` and `{1}`",
             program.blocks[instance.writer->block].name,
             program.blocks[otherBlock].name)
      .hint("only numbers may differ, inside `plus`, `minus`, `avg` or `jump`");
}

bool hasOnlyOneValued(Context &context, Expr integrand, const Place &place) {
  for (auto [symbol, leaf] : context.symbols.usedBy(integrand)) {
    if (symbol.kind != Symbol::Kind::BlockConstant || symbol.side != Side::None)
      continue;
    Range text = context.blockConstants.textOf(symbol.index);
    context
        .error(place, "this integral uses a number that differs between "
                      "blocks, and so has two values on a face")
        .note(text, "this is the number")
        .hint("put it inside `plus`, `minus` or `avg`");
    return false;
  }
  return true;
}

/// The instances are by block.
std::optional<JointIntegral> join(const Program &program,
                                  llvm::ArrayRef<Instance> instances) {
  const Instance &first = instances.front();
  const Domain &domain = first.part->domain;
  if (!first.writer->context.spend(program.blocks.size(),
                                   Place(domain.written, {})))
    return std::nullopt;
  const Instance *next = instances.begin();
  for (int block : llvm::seq<int>(program.blocks.size())) {
    if (next != instances.end() && next->writer->block == block) {
      ++next;
    } else if (!domain.excluded.contains(block)) {
      reportDifference(program, first, block);
      return std::nullopt;
    }
  }

  Symbols &symbols = first.writer->context.symbols;
  std::map<int, std::optional<double>> common;
  auto valueOf = [&](Symbol symbol) {
    if (symbol.kind != Symbol::Kind::BlockConstant)
      return symbols.leaf(symbol);
    auto [known, isNew] = common.try_emplace(symbol.index);
    if (isNew)
      known->second = commonValue(instances, symbol.index);
    std::optional<double> value = known->second;
    return value ? symbols.graph.constant(*value) : symbols.leaf(symbol);
  };
  JointIntegral joint = {{}, 0, Place(domain.written, {})};
  for (const Instance &instance : instances) {
    Context &context = instance.writer->context;
    if (!context.spendOnTraversal(instance.part->integrand, joint.place))
      return std::nullopt;
    Expr integrand =
        context.symbols.copyTo(symbols.graph, instance.part->integrand, valueOf)
            .front();
    if (joint.members.empty())
      joint.integrand = integrand;
    if (symbols.fingerprints.of(integrand) !=
        symbols.fingerprints.of(joint.integrand)) {
      reportDifference(program, first, instance.writer->block);
      return std::nullopt;
    }
    joint.members.push_back({instance.writer, instance.part->sampling.faceRules,
                             instance.part->sampling.isCapped});
  }
  if (!hasOnlyOneValued(joint.context(), joint.integrand, joint.place))
    return std::nullopt;
  return joint;
}

/// Those with the same blocks and rules become one, and share their traces.
std::vector<JointIntegral> joinAll(const Program &program,
                                   llvm::ArrayRef<InteriorForm> forms) {
  std::vector<std::vector<Instance>> written;
  std::map<std::pair<Occurrence, std::set<int>>, size_t> positions;
  for (const InteriorForm &form : forms)
    for (const Form::Part &part : form.integrals) {
      auto [position, isNew] = positions.try_emplace(
          {part.domain.occurrence, part.domain.excluded}, written.size());
      if (isNew)
        written.emplace_back();
      written[position->second].push_back({form.writer, &part});
    }

  std::vector<JointIntegral> merged;
  for (const std::vector<Instance> &instances : written) {
    std::optional<JointIntegral> joint = join(program, instances);
    if (!joint)
      continue;
    auto same =
        std::ranges::find(merged, joint->members, &JointIntegral::members);
    if (same == merged.end())
      merged.push_back(std::move(*joint));
    else
      same->integrand =
          same->context().graph().add(same->integrand, joint->integrand);
  }
  return merged;
}

//===----------------------------------------------------------------------===//
// Parts
//===----------------------------------------------------------------------===//

/// Orders the rules on faces of one shape; equal only for the same points.
using Accuracy = std::pair<int, PointFamily>;

Accuracy accuracyOf(const Rule &rule, size_t vertexCount) {
  int count = rule.counts[0];
  if (vertexCount == 3)
    return {pointCount(rule), rule.family};
  return {rule.family == PointFamily::Lobatto ? count - 1 : count, rule.family};
}

Rule onFace(Rule rule, Shape shape, int face) {
  rule.shape = shape;
  rule.face = face;
  return rule;
}

class PartBuilder {
public:
  PartBuilder(Program &program, Operator &op) : program(program), op(op) {
    for (auto [position, part] : llvm::enumerate(op.parts))
      if (!part.selection)
        positions[{part.block, Stage::Output, std::nullopt}] = position;
  }

  void add(const JointIntegral &integral) {
    bool isFlat = llvm::all_of(integral.members, [&](const Member &member) {
      return hasConstantJacobian(program.blocks[member.writer->block]);
    });
    std::optional<Flux> flux = fluxOf(integral.context(), integral.integrand,
                                      op, isFlat, integral.place);
    if (!flux || llvm::all_of(flux->terms, [&](const Term &term) {
          return integral.context().graph().isZero(term.value);
        }))
      return;
    for (size_t vertexCount : {1, 2, 3, 4})
      addFacesWith(vertexCount, integral, *flux);
  }

private:
  /// The blocks that have one rule on faces of one shape.
  struct Level {
    Rule rule;
    std::vector<BlockWriter *> writers = {};
  };

  /// A face takes the finer of its sides' rules. So each level's rule serves
  /// the faces among its blocks, and those between them and coarser ones.
  void addFacesWith(size_t vertexCount, const JointIntegral &integral,
                    const Flux &flux) {
    std::map<Accuracy, Level> levels;
    for (const Member &member : integral.members) {
      std::vector<int> alike =
          facesWith(program.blocks[member.writer->block].shape, vertexCount);
      if (alike.empty())
        continue;
      const Rule &rule = member.rules[alike.front()];
      levels.try_emplace(accuracyOf(rule, vertexCount), Level{rule})
          .first->second.writers.push_back(member.writer);
    }

    std::vector<BlockWriter *> served;
    for (const Level &level : llvm::make_second_range(levels)) {
      Site site = {level.rule};
      site.isCapped = std::ranges::any_of(integral.members, &Member::isCapped);
      for (auto [kind, traces] : llvm::enumerate(flux.traces)) {
        if (traces.empty())
          continue;
        site.exchanges[kind] = static_cast<int>(program.exchanges.size());
        program.exchanges.push_back(
            {kind == kFixedPerFace
                 ? faceRule(level.rule.shape, level.rule.face.value(), 0)
                 : level.rule,
             static_cast<int>(traces.size()), kind != kMoving});
      }
      if (!served.empty())
        site.faceSet = facesBeside(level.writers, vertexCount);
      for (BlockWriter *writer : served)
        addBlock(*writer, integral, flux, site, site.faceSet);
      llvm::append_range(served, level.writers);
      site.faceSet = facesBeside(served, vertexCount);
      for (BlockWriter *writer : level.writers)
        addBlock(*writer, integral, flux, site, std::nullopt);
    }
  }

  int facesBeside(llvm::ArrayRef<BlockWriter *> writers, size_t vertexCount) {
    FaceSet set = {FaceSet::Kind::Interior, {}, static_cast<int>(vertexCount)};
    for (const BlockWriter *writer : writers)
      set.neighbours.push_back(writer->block);
    llvm::sort(set.neighbours);
    return indexOf(program, set);
  }

  void addBlock(BlockWriter &writer, const JointIntegral &integral,
                const Flux &flux, Site site, std::optional<int> selection) {
    Context &source = integral.context();
    std::vector<Expr> all = valuesOf(flux.terms);
    for (const std::vector<Expr> &traces : flux.traces)
      llvm::append_range(all, traces);
    size_t size = source.graph().reachable(all).size();

    Shape shape = program.blocks[writer.block].shape;
    for (int face : facesWith(shape, program.faceSets[site.faceSet].vertices)) {
      if (!writer.context.spend(size, integral.place))
        return;
      site.rule = onFace(site.rule, shape, face);
      for (auto [kind, traces] : llvm::enumerate(flux.traces)) {
        if (traces.empty())
          continue;
        int exchange = site.exchanges[kind];
        Integral written = {
            onFace(program.exchanges[exchange].rule, shape, face), false, {}};
        for (auto [component, value] : llvm::enumerate(
                 writer.pullBack.traces(source.symbols, traces, site)))
          written.terms.push_back(
              {exchange, static_cast<int>(component), kValue, value});
        partOf(writer.block,
               kind == kMoving ? Stage::Traces : Stage::FixedTraces, selection)
            .integrals.push_back(std::move(written));
      }
      writer.addIntegral(
          source.symbols, flux.terms, site, op.inverseMass,
          partOf(writer.block, Stage::Output, selection).integrals);
      writer.context.limitSize(program.graph, integral.place);
    }
  }

  Operator::Part &partOf(int block, Stage stage, std::optional<int> selection) {
    auto [position, isNew] =
        positions.try_emplace({block, stage, selection}, op.parts.size());
    if (!isNew)
      return op.parts[position->second];
    constexpr std::array kLabels = {"fixed_traces", "traces", "dS"};
    Operator::Part part = {
        block, {}, stage, selection, kLabels[static_cast<size_t>(stage)]};
    if (selection)
      part.label += std::to_string(*selection);
    if (stage == Stage::Output ||
        (stage == Stage::Traces &&
         op.inverseMass == Operator::InverseMass::Inputs))
      part.masses =
          op.parts[positions.at({block, Stage::Output, std::nullopt})].masses;
    return op.parts.emplace_back(std::move(part));
  }

  Program &program;
  Operator &op;
  /// Among the operator's parts.
  std::map<std::tuple<int, Stage, std::optional<int>>, size_t> positions;
};

} // namespace

void addInteriorFaces(Program &program, Operator &op,
                      llvm::ArrayRef<InteriorForm> forms) {
  PartBuilder builder(program, op);
  for (const JointIntegral &integral : joinAll(program, forms))
    builder.add(integral);
  llvm::erase_if(op.parts, [](const Operator::Part &part) {
    return part.selection && part.integrals.empty();
  });
}

} // namespace nekc::frontend
