// Expanding product bases in the functions that are orthonormal under a rule.
//
// Those functions are products f_a(eta_0) g_ab(eta_1) h_abc(eta_2). Each family
// is l^m times polynomials, orthonormal under one direction's weights and as
// many as its points. Any choice of m per family gives a complete basis; the
// choice only decides how many coefficients are zero. Under a rule that is no
// product, the functions are Dubiner's, made orthonormal.

#include "element/Projection.h"

#include "element/Basis.h"
#include "element/Factorization.h"
#include "element/Memo.h"
#include "element/SimplexRules.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

using namespace nekc;
using namespace nekc::precise;

Matrix SparseMatrix::dense() const {
  Matrix matrix(rows, columns);
  for (const Entry &entry : entries)
    matrix(entry.row, entry.column) = entry.value;
  return matrix;
}

Table SparseMatrix::rounded() const {
  Table table(rows, columns);
  for (const Entry &entry : entries)
    table(entry.row, entry.column) = static_cast<double>(entry.value);
  return table;
}

// A function of one eta is held as its values times the roots of the weights,
// so that the rule's inner product is the plain one.

static Real dot(const Vector &a, const Vector &b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), Real(0));
}

static void addScaled(Vector &sum, Real scale, const Vector &term) {
  for (size_t i = 0; i < sum.size(); ++i)
    sum[i] += scale * term[i];
}

/// Makes `next` a unit vector that is orthogonal to the family, and returns the
/// length that was left of it.
static Real orthonormalize(Vector &next, std::span<const Vector> family) {
  // A high power of l leaves so little that is new in each step that one pass
  // of Gram-Schmidt ends in rounding errors.
  constexpr int kPasses = 3;
  for (int pass = 0; pass < kPasses; ++pass)
    for (const Vector &earlier : family)
      addScaled(next, -dot(earlier, next), earlier);
  Real norm = std::sqrt(dot(next, next));
  for (Real &value : next)
    value /= norm;
  return norm;
}

/// Stieltjes' procedure, from l^m.
static std::vector<Vector> stieltjes(const LineRule &rule, int m) {
  size_t count = rule.points.size();
  Vector next(count);
  for (size_t i = 0; i < count; ++i)
    next[i] = std::sqrt(rule.weights[i]) * power(low(rule.points[i]), m);
  std::vector<Vector> family;
  while (family.size() < count) {
    orthonormalize(next, family);
    family.push_back(next);
    for (size_t i = 0; i < count; ++i)
      next[i] *= rule.points[i];
  }
  return family;
}

static const std::vector<Vector> &orthonormalFamily(const Rule &rule,
                                                    int direction, int m) {
  static Memo<std::tuple<Rule, int, int>, std::vector<Vector>> memo;
  return memo.get({rule, direction, m},
                  [&] { return stieltjes(lineRule(rule, direction), m); });
}

namespace {

/// A product of one function per direction.
using Product = std::array<Vector, 3>;

/// One column of one matrix: the sum of some products.
struct Function {
  int evaluation = 0;
  int column = 0;
  std::vector<Product> terms;
  /// The sum of the terms' norms, beside which a coefficient may be noise.
  Real size = 0;
  int uses = 1;
};

/// What remains of a function after the inner products in the first
/// directions: a multiple of each term.
struct Remainder {
  const Function *function = nullptr;
  std::array<Real, kMaxChainRuleTerms> scales = {};
};

struct Coefficient {
  const Function *function = nullptr;
  Real value = 0;
};

/// The nonzero coefficients of some orthonormal modes.
using Rows = std::vector<std::vector<Coefficient>>;

} // namespace

static std::vector<Function>
functionsOf(const Rule &rule, const Evaluation &evaluation, int position) {
  ProductBasis basis(evaluation.element);
  std::vector<Function> functions(basis.modes.size());
  for (const ChainRuleTerm &term :
       chainRule(rule.shape, evaluation.direction)) {
    std::array<Matrix, 3> samples;
    for (int d = 0; d < dimension(rule.shape); ++d) {
      const LineRule &line = lineRule(rule, d);
      samples[d] =
          sample(basis.factors[d], term, d, line.points, evaluation.collocated);
      for (int row = 0; row < samples[d].rows; ++row)
        for (int column = 0; column < samples[d].columns; ++column)
          samples[d](row, column) *= std::sqrt(line.weights[row]);
    }
    for (int column = 0; column < std::ssize(functions); ++column) {
      Function &function = functions[column];
      function.evaluation = position;
      function.column = column;
      Product &product = function.terms.emplace_back();
      Real square = 1;
      for (int d = 0; d < dimension(rule.shape); ++d) {
        for (int row = 0; row < samples[d].rows; ++row)
          product[d].push_back(samples[d](row, basis.modes[column][d]));
        square *= dot(product[d], product[d]);
      }
      function.size += std::sqrt(square);
    }
  }
  return functions;
}

/// Takes the inner product with `mode` in a direction that is not the last.
static std::vector<Remainder> contract(std::span<const Remainder> remainders,
                                       int direction, const Vector &mode) {
  std::vector<Remainder> result;
  for (Remainder remainder : remainders) {
    bool vanishes = true;
    for (size_t t = 0; t < remainder.function->terms.size(); ++t) {
      const Vector &factor = remainder.function->terms[t][direction];
      if (remainder.scales[t] != 0)
        remainder.scales[t] *=
            withoutNoise(dot(mode, factor), std::sqrt(dot(factor, factor)));
      vanishes &= remainder.scales[t] == 0;
    }
    if (!vanishes)
      result.push_back(remainder);
  }
  return result;
}

/// Expands functions of the last direction alone.
static Rows expand(std::span<const Remainder> remainders, int direction,
                   std::span<const Vector> family) {
  Rows rows(family.size());
  for (const auto &[function, scales] : remainders) {
    Vector sum(family[0].size());
    for (size_t t = 0; t < function->terms.size(); ++t)
      if (scales[t] != 0)
        addScaled(sum, scales[t], function->terms[t][direction]);
    for (size_t c = 0; c < family.size(); ++c)
      if (Real value = withoutNoise(dot(family[c], sum), function->size);
          value != 0)
        rows[c].push_back({function, value});
  }
  std::erase_if(rows, [](const auto &row) { return row.empty(); });
  return rows;
}

/// In multiply-adds. Each row also costs its share of the pointwise function.
static size_t cost(const Rows &rows) {
  constexpr size_t kPerRow = 4;
  size_t sum = 0;
  for (const auto &row : rows) {
    sum += kPerRow;
    for (const Coefficient &coefficient : row)
      sum += coefficient.function->uses;
  }
  return sum;
}

/// The powers m worth trying for the family after those of the `degrees`.
/// Dubiner's serves all but the pyramid, whose bases each have their own, and
/// one less in derivatives.
static std::set<int> candidatePowers(Shape shape, int direction,
                                     Triple degrees) {
  int dubiner = sumOverCollapsed(shape, direction, degrees);
  if (shape != Shape::Pyr || direction != 2)
    return {dubiner};
  std::set<int> powers;
  for (int m : {dubiner, dubiner - 2, std::max(degrees[0], degrees[1])})
    powers.insert({std::max(m, 0), std::max(m - 1, 0)});
  return powers;
}

/// Appends the rows of the modes whose degrees before `direction` are given.
static void addRows(const Rule &rule, std::span<const Remainder> remainders,
                    int direction, Triple degrees, Rows &rows) {
  if (remainders.empty())
    return;
  std::set<int> powers = candidatePowers(rule.shape, direction, degrees);
  if (direction + 1 < dimension(rule.shape)) {
    for (const Vector &mode :
         orthonormalFamily(rule, direction, *powers.begin())) {
      addRows(rule, contract(remainders, direction, mode), direction + 1,
              degrees, rows);
      ++degrees[direction];
    }
    return;
  }
  std::optional<Rows> best;
  for (int m : powers) {
    Rows candidate =
        expand(remainders, direction, orthonormalFamily(rule, direction, m));
    if (!best || cost(candidate) < cost(*best))
      best = std::move(candidate);
  }
  std::ranges::move(*best, std::back_inserter(rows));
}

// Under a simplex rule all the points count as one direction.

/// The modes of an element's product basis, each as a single term.
static std::vector<Function> functionsOf(const SimplexRule &rule,
                                         const Evaluation &evaluation,
                                         int position) {
  Matrix values = ProductBasis(evaluation.element)
                      .tabulate(rule.points, evaluation.direction);
  std::vector<Function> functions;
  for (int column = 0; column < values.columns; ++column) {
    Vector weighted(values.rows);
    for (int row = 0; row < values.rows; ++row)
      weighted[row] = values(row, column) * std::sqrt(rule.weights[row]);
    Real norm = std::sqrt(dot(weighted, weighted));
    functions.push_back({position, column, {{std::move(weighted)}}, norm});
  }
  return functions;
}

/// Dubiner's functions up to a total degree, lowest first, made orthonormal.
/// Those that depend on earlier ones at the points are left out.
static std::vector<Vector> dubinerFamily(const SimplexRule &rule, int degree) {
  // What is left out changes an inner product by the square of this.
  constexpr Real kDependent = 1e-10L;
  Element dubiner = {rule.shape, Family::Orthogonal};
  std::fill_n(dubiner.degrees.begin(), dimension(rule.shape), degree);
  std::vector<Triple> indices = modeIndices(productModes(dubiner));
  std::vector<Function> functions = functionsOf(rule, {dubiner}, 0);
  std::ranges::sort(functions, {}, [&](const Function &function) {
    auto [p, q, r] = indices[function.column];
    return std::pair(p + q + r, function.column);
  });
  std::vector<Vector> family;
  for (Function &function : functions)
    if (Vector &next = function.terms[0][0];
        family.size() < next.size() &&
        orthonormalize(next, family) > kDependent)
      family.push_back(std::move(next));
  return family;
}

static Rows simplexRows(const SimplexRule &rule,
                        std::span<const Evaluation> evaluations,
                        std::span<const Remainder> remainders) {
  int degree = 0;
  for (const Evaluation &evaluation : evaluations)
    degree = std::max(degree, std::ranges::max(evaluation.element.degrees));
  return expand(remainders, 0, dubinerFamily(rule, degree));
}

std::vector<SparseMatrix>
precise::project(const Rule &rule, std::span<const Evaluation> evaluations,
                 std::span<const int> uses) {
  const SimplexRule *simplex =
      isProduct(rule) ? nullptr : findSimplexRule(rule.shape, rule.counts[0]);
  std::vector<SparseMatrix> matrices(evaluations.size());
  std::vector<Function> functions;
  for (int e = 0; e < std::ssize(evaluations); ++e) {
    matrices[e].columns = dofCount(evaluations[e].element);
    std::ranges::move(simplex ? functionsOf(*simplex, evaluations[e], e)
                              : functionsOf(rule, evaluations[e], e),
                      std::back_inserter(functions));
  }
  std::vector<Remainder> remainders(functions.size());
  for (size_t i = 0; i < functions.size(); ++i) {
    if (!uses.empty())
      functions[i].uses = uses[functions[i].evaluation];
    remainders[i].function = &functions[i];
    remainders[i].scales.fill(1);
  }

  Rows rows;
  if (simplex)
    rows = simplexRows(*simplex, evaluations, remainders);
  else
    addRows(rule, remainders, 0, {}, rows);
  for (SparseMatrix &matrix : matrices)
    matrix.rows = std::max(static_cast<int>(rows.size()), 1);
  for (int row = 0; row < std::ssize(rows); ++row)
    for (auto [function, value] : rows[row])
      matrices[function->evaluation].entries.push_back(
          {row, function->column, value});
  return matrices;
}
