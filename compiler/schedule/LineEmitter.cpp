#include "schedule/LineEmitter.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::schedule;

/// Longer sums are split, so that a multiply-add need not wait for the last.
static constexpr size_t kTermsPerChain = 8;
static constexpr size_t kMaxChains = 4;

Value schedule::loadMatrixEntry(LaneBuilder &builder, const SweepPlan &sweep,
                                const Group &group, Value row, Value column) {
  if (sweep.transposed)
    std::swap(row, column);
  return builder.tableEntry(sweep.table,
                            {row, builder.lookUp(group.columns, column)});
}

LineEmitter::LineEmitter(LaneBuilder &builder, Pacer &pacer,
                         const SweepPlan &sweep, const Group &group,
                         Source input, Source init)
    : builder(builder), pacer(pacer), sweep(sweep), group(group),
      input(std::move(input)), init(std::move(init)), inputs(group.in.size()),
      sums(group.out.size()), outputs(group.out.size()) {}

Value LineEmitter::mixedInput(int column) {
  if (inputs[column])
    return inputs[column];
  auto [low, high] = std::minmax({column, group.plan.inputPartners[column]});
  Value a = input(low);
  if (low == high)
    return inputs[column] = a;
  Value b = input(high);
  inputs[low] = builder.add(a, b);
  inputs[high] = builder.subtract(a, b);
  pacer.advance(2);
  return inputs[column];
}

Value LineEmitter::addTerm(Value sum, int row, const LinePlan::Term &term) {
  Value operand = mixedInput(term.column);
  // Subtracting lets factors that differ in sign share their memory.
  bool subtracts = term.factor < 0 && !builder.isZero(sum);
  Value factor =
      sweep.isConstant
          ? builder.factor(subtracts ? -term.factor : term.factor)
          : loadMatrixEntry(builder, sweep, group, builder.integer(row),
                            builder.integer(term.column));
  Value product = builder.multiply(operand, factor);
  return subtracts ? builder.subtract(sum, product) : builder.add(sum, product);
}

void LineEmitter::sumCluster(ArrayRef<int> rows) {
  // Whatever computes the inputs goes first, or it would push out the sums.
  std::multimap<int, std::pair<int, LinePlan::Term>> byColumn;
  for (int row : rows)
    for (const LinePlan::Term &term : group.plan.rows[row]) {
      mixedInput(term.column);
      byColumn.insert({term.column, {row, term}});
    }
  for (int row : rows)
    sums[row] = startOf(row);
  for (const auto &[row, term] : llvm::make_second_range(byColumn)) {
    sums[row] = addTerm(sums[row], row, term);
    pacer.advance(1);
  }
}

Value LineEmitter::sumRow(int row) {
  for (ArrayRef<int> cluster : group.clusters)
    if (!sums[row] && llvm::is_contained(cluster, row))
      sumCluster(cluster);
  if (sums[row])
    return sums[row];

  // A term with the factor 1 starts the sum for free.
  std::vector<LinePlan::Term> terms = group.plan.rows[row];
  if (auto one = std::ranges::find(terms, 1, &LinePlan::Term::factor);
      one != terms.end())
    std::iter_swap(terms.begin(), one);

  size_t count = std::clamp<size_t>(
      llvm::divideCeil(terms.size(), kTermsPerChain), 1, kMaxChains);
  SmallVector<Value> chains(count, builder.number(0));
  chains.back() = startOf(row);
  for (auto [index, term] : llvm::enumerate(terms))
    chains[index % count] = addTerm(chains[index % count], row, term);
  pacer.advance(std::ssize(terms));

  for (size_t index = 0; index + 1 < chains.size(); index += 2)
    chains.push_back(builder.add(chains[index], chains[index + 1]));
  return chains.back();
}

Value LineEmitter::output(int row) {
  if (outputs[row])
    return outputs[row];
  auto [low, high] = std::minmax({row, partner(row)});
  if (low == high)
    return outputs[row] = sumRow(row);

  Value even = sumRow(low);
  Value odd = sumRow(high);
  Value sum = builder.add(even, odd);
  Value difference = builder.subtract(even, odd);
  outputs[low] = builder.add(sum, init(low));
  outputs[high] = builder.add(difference, init(high));
  pacer.advance(2);
  return outputs[row];
}
