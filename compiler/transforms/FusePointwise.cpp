// Merges pointwise functions, so that algebra sees all of D at once.

#include "transforms/Passes.h"
#include "transforms/Utilities.h"

#include "mlir/Analysis/TopologicalSortUtils.h"

namespace nekc::nir {
#define GEN_PASS_DEF_FUSEPOINTWISE
#include "transforms/Passes.h.inc"
} // namespace nekc::nir

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

using Cluster = llvm::SetVector<Operation *>;

/// Whether two operations can yield each other's results.
static bool areAlike(PointwiseOp a, PointwiseOp b) {
  auto first = dyn_cast<BlockType>(a.getType(0));
  auto second = dyn_cast<BlockType>(b.getType(0));
  return a->getBlock() == b->getBlock() && !a.getAlgorithm() &&
         !b.getAlgorithm() && first && second &&
         first.getSizes() == second.getSizes() &&
         first.getEntryShape() == second.getEntryShape();
}

/// The pointwise operations that are joined to `seed`, directly or not.
static Cluster findCluster(PointwiseOp seed) {
  Cluster cluster;
  cluster.insert(seed);
  auto consider = [&](Operation *neighbour) {
    auto other = dyn_cast_if_present<PointwiseOp>(neighbour);
    if (other && areAlike(seed, other))
      cluster.insert(other);
  };
  for (size_t next = 0; next < cluster.size();) {
    Operation *op = cluster[next++];
    for (Value operand : op->getOperands())
      consider(operand.getDefiningOp());
    llvm::for_each(op->getUsers(), consider);
  }
  return cluster;
}

/// Whether a value leaves the cluster and comes back through other operations.
static bool feedsItself(const Cluster &cluster) {
  Cluster outside;
  for (Operation *op : cluster)
    for (Operation *user : op->getUsers())
      if (!cluster.contains(user))
        outside.insert(user);
  for (size_t next = 0; next < outside.size(); ++next) {
    Operation *op = outside[next];
    if (cluster.contains(op) || op->getBlock() != cluster[0]->getBlock())
      return true;
    outside.insert_range(op->getUsers());
  }
  return false;
}

static bool hasUnusedResults(Operation *op) {
  return !cast<PointwiseOp>(op).getAlgorithm() &&
         llvm::any_of(op->getResults(),
                      [](Value result) { return result.use_empty(); });
}

static void fuse(const Cluster &cluster) {
  auto ops = llvm::to_vector(cluster);
  llvm::sort(ops,
             [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });

  PointwiseGraph graph;
  DenseMap<Value, algebra::Expr> inner;
  SmallVector<Value> results;
  SmallVector<algebra::Expr> roots;
  for (Operation *op : ops) {
    auto inputs = llvm::map_to_vector(op->getOperands(), [&](Value input) {
      return inner.contains(input) ? inner[input] : graph.operand(input);
    });
    for (auto [result, root] : llvm::zip_equal(
             op->getResults(), graph.read(cast<PointwiseOp>(op), inputs))) {
      inner[result] = root;
      if (llvm::all_of(result.getUsers(),
                       [&](Operation *user) { return cluster.contains(user); }))
        continue;
      results.push_back(result);
      roots.push_back(root);
    }
  }

  OpBuilder builder(ops.back());
  PointwiseOp fused =
      graph.build(builder, ops.back()->getLoc(), results[0].getType(), roots);
  for (auto [old, result] : llvm::zip_equal(results, fused.getOutputs())) {
    result.setType(old.getType());
    old.replaceAllUsesWith(result);
  }
  for (Operation *op : llvm::reverse(ops))
    op->erase();
  sortTopologically(fused->getBlock());
}

namespace {

struct FusePointwisePass : nir::impl::FusePointwiseBase<FusePointwisePass> {
  void runOnOperation() override {
    eraseDeadOperations(getOperation());
    SmallVector<Cluster> clusters;
    DenseSet<Operation *> seen;
    for (PointwiseOp op : collect<PointwiseOp>(getOperation()))
      if (!seen.contains(op))
        seen.insert_range(clusters.emplace_back(findCluster(op)));
    for (const Cluster &cluster : clusters)
      if (cluster.size() > 1 ? !feedsItself(cluster)
                             : hasUnusedResults(cluster[0]))
        fuse(cluster);
  }
};

} // namespace
