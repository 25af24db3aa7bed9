// Orthonormal modes in place of quadrature points: the chains for each shape.

#include "element/Modes.h"

#include "element/Factorization.h"
#include "element/Lagrange.h"
#include "element/Memo.h"
#include "element/Product.h"
#include "element/Projection.h"

#include <algorithm>
#include <tuple>

using namespace nekc;
using namespace nekc::precise;

using Chains = std::vector<Chain>;

static Chains cheaper(Chains first, Chains second) {
  return std::move(multiplyAdds(second) < multiplyAdds(first) ? second : first);
}

static std::vector<Table> tablesOf(std::span<const SparseMatrix> matrices) {
  std::vector<Table> tables;
  for (const SparseMatrix &matrix : matrices)
    tables.push_back(matrix.rounded());
  return tables;
}

static Rule segmentOf(const Rule &rule, int direction) {
  return {Shape::Seg, rule.family, {rule.counts[direction], 0, 0}};
}

static std::vector<Evaluation>
segmentsOf(std::span<const Evaluation> evaluations, int along) {
  std::vector<Evaluation> segments;
  for (const auto &[element, direction, collocated] : evaluations)
    segments.push_back({segmentOf(element, along),
                        segmentDirection(direction, along), collocated});
  return segments;
}

//===----------------------------------------------------------------------===//
// Segments, quadrilaterals and hexahedra
//===----------------------------------------------------------------------===//

/// The derivative of a polynomial that is given by its first orthonormal modes.
static Table modalDerivative(const Rule &segment, int modeCount) {
  Element legendre = {Shape::Seg, Family::Orthogonal, {modeCount - 1, 0, 0}};
  std::vector<SparseMatrix> matrices =
      project(segment, {{{legendre, kValue}, {legendre, 0}}});
  return rounded(multiply(matrices[1].dense(), inverse(matrices[0].dense())));
}

/// Another chain for the same derivative: to the function's own modes, and then
/// to its derivative's. Lagrange tables are dense, but that last one is not.
static std::optional<Chain> differentiateModes(const Rule &rule,
                                               const Evaluation &evaluation,
                                               const Chain &direct) {
  const auto &[element, direction, collocated] = evaluation;
  if (direction == kValue || isSecondDerivative(direction) ||
      element.family != Family::Lagrange)
    return std::nullopt;
  int modeCount = direct[direction].table.rows;
  if (element.degrees[direction] + 1 != modeCount)
    return std::nullopt;

  Rule segment = segmentOf(rule, direction);
  Chain chain = direct;
  chain[direction].table =
      rounded(project(segment, {{{segmentOf(element, direction)}}})[0].dense());
  chain.push_back(sweepAlong(modalDerivative(segment, modeCount),
                             direct[direction].lines.axis,
                             direct.back().lines.resultShape));
  return chain;
}

static Chains tensorChains(const Rule &rule,
                           std::span<const Evaluation> evaluations) {
  std::vector<std::vector<Table>> tables(evaluations.size());
  for (int d = 0; d < dimension(rule.shape); ++d) {
    std::vector<Table> along =
        tablesOf(project(segmentOf(rule, d), segmentsOf(evaluations, d)));
    for (size_t e = 0; e < evaluations.size(); ++e)
      tables[e].push_back(std::move(along[e]));
  }
  Chains direct;
  Chains modal;
  for (size_t e = 0; e < evaluations.size(); ++e) {
    const Chain &chain = direct.emplace_back(tensorProduct(tables[e]));
    modal.push_back(
        differentiateModes(rule, evaluations[e], chain).value_or(chain));
  }
  return cheaper(std::move(direct), std::move(modal));
}

//===----------------------------------------------------------------------===//
// Triangles, tetrahedra and pyramids
//===----------------------------------------------------------------------===//

static bool isIdentity(const SparseMatrix &matrix) {
  return matrix.rows == matrix.columns &&
         std::ssize(matrix.entries) == matrix.rows &&
         std::ranges::all_of(matrix.entries, [](const auto &entry) {
           return entry.row == entry.column && difference(entry.value, 1) == 0;
         });
}

static Chain singleSweep(const Matrix &matrix) {
  return tensorProduct({rounded(matrix)});
}

/// Lagrange elements go to their product basis first.
static Chain factoredChain(const Element &element, const SparseMatrix &matrix) {
  Chain chain = toProductModes(element);
  if (chain.empty() || !isIdentity(matrix))
    chain.push_back(sweepAlong(matrix.rounded(), 0, {matrix.columns}));
  return chain;
}

static Chain mergedChain(const Element &element, const SparseMatrix &matrix) {
  if (!needsVandermonde(element))
    return factoredChain(element, matrix);
  return singleSweep(
      withoutNoise(multiply(matrix.dense(), inverseVandermonde(element))));
}

static Chains collapsedChains(const Rule &rule,
                              std::span<const Evaluation> evaluations,
                              std::span<const int> uses = {}) {
  // Larger products are slow to form, and too dense to gain much.
  constexpr int kMaxMergedDofs = 150;
  std::vector<SparseMatrix> matrices = project(rule, evaluations, uses);
  auto build = [&](auto chainOf) {
    Chains chains;
    for (size_t e = 0; e < evaluations.size(); ++e)
      chains.push_back(chainOf(evaluations[e].element, matrices[e]));
    return chains;
  };
  if (std::ranges::any_of(matrices, [](const SparseMatrix &matrix) {
        return matrix.columns > kMaxMergedDofs;
      }))
    return build(factoredChain);
  return cheaper(build(mergedChain), build(factoredChain));
}

//===----------------------------------------------------------------------===//
// Prisms
//===----------------------------------------------------------------------===//

/// Rearranges the DoFs as [segment's DoF][triangle's DoF].
static Sweep toSlices(const Element &prism) {
  std::vector<PrismLine> lines = prismLines(prism.degrees);
  int slices = prism.degrees[1] + 1;
  int sliceSize = static_cast<int>(lines.size());
  Sweep sweep = {Table(1, 1), {{slices, sliceSize}, 0, {}}};
  sweep.table(0, 0) = 1;
  for (int t = 0; t < sliceSize; ++t)
    sweep.lines.groups.push_back(
        {{0}, {lines[t].start}, {t}, slices, lines[t].step, sliceSize});
  return sweep;
}

static Chains prismChains(const Rule &rule,
                          std::span<const Evaluation> evaluations) {
  std::vector<Evaluation> triangles;
  for (const auto &[element, direction, collocated] : evaluations)
    triangles.push_back(
        {triangleOf(element), triangleDirection(direction), collocated});
  Chains across = collapsedChains(
      {Shape::Tri, rule.family, {rule.counts[0], rule.counts[2], 0}},
      triangles);
  Chains along = tensorChains(segmentOf(rule, 1), segmentsOf(evaluations, 1));

  Chains chains;
  for (size_t e = 0; e < evaluations.size(); ++e) {
    Chain &chain = chains.emplace_back(1, toSlices(evaluations[e].element));
    auto append = [&](const Chain &part, int axis) {
      for (const Sweep &sweep : part)
        chain.push_back(
            sweepAlong(sweep.table, axis, chain.back().lines.resultShape));
    };
    append(across[e], 1);
    append(along[e], 0);
  }
  return chains;
}

bool nekc::canUseModes(const Rule &rule, const Evaluation &evaluation) {
  const Element &element = evaluation.element;
  bool needsLatticeOrder = isTensor(rule.shape) || rule.shape == Shape::Prism;
  return rule.family != PointFamily::Nodes && !rule.face &&
         element.family != Family::Points &&
         !(needsLatticeOrder && hasOwnOrder(element));
}

static Chains buildChains(const Rule &rule,
                          std::span<const Evaluation> evaluations,
                          std::span<const int> uses) {
  if (isTensor(rule.shape))
    return tensorChains(rule, evaluations);
  if (rule.shape == Shape::Prism)
    return prismChains(rule, evaluations);
  return collapsedChains(rule, evaluations, uses);
}

const Chains &nekc::toOrthonormalModes(const Rule &rule,
                                       std::span<const Evaluation> evaluations,
                                       const std::vector<int> &uses) {
  // The cost model asks first, and then the pass that obeys it.
  static Memo<std::tuple<Rule, std::vector<Evaluation>, std::vector<int>>,
              Chains>
      memo;
  return memo.get({rule, {evaluations.begin(), evaluations.end()}, uses},
                  [&] { return buildChains(rule, evaluations, uses); });
}
