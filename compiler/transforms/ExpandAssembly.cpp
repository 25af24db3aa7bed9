// Expands nir.matrix and nir.diagonal, each block by its cheapest method.

#include "dialect/Choice.h"
#include "dialect/KernelInfo.h"
#include "transforms/Assembly.h"
#include "transforms/Passes.h"
#include "transforms/Utilities.h"

#include "llvm/Support/FormatVariadic.h"

#include <map>

namespace nekc::nir {
#define GEN_PASS_DEF_EXPANDASSEMBLY
#include "transforms/Passes.h.inc"
} // namespace nekc::nir

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

/// By the row and column at which they start.
template <typename Op>
static std::map<std::pair<int, int>, MatrixBlock> blocksOf(Op op) {
  std::map<std::pair<int, int>, MatrixBlock> blocks;
  for (auto [coefficient, term] :
       llvm::zip_equal(op.getCoefficients(),
                       op.getTerms().template getAsRange<TermAttr>())) {
    MatrixBlock &block =
        blocks[isa<DiagonalOp>(op)
                   ? std::pair(0, 0)
                   : std::pair(term.getRow(), term.getColumn())];
    block.isDiagonal = isa<DiagonalOp>(op);
    block.products.push_back(
        {coefficient,
         getRule(blockType(coefficient), term.getNodes(), term.getFace())
             .value(),
         testOf(term), trialOf(term)});
  }
  return blocks;
}

namespace {

/// Expands the operations of one function, and keeps count for its notes.
class Expander {
public:
  explicit Expander(StringRef algorithm) : algorithm(algorithm) {}

  LogicalResult expand(DiagonalOp op) {
    ImplicitLocOpBuilder builder(op.getLoc(), op);
    std::optional<Entries> entries =
        build(builder, blocksOf(op).begin()->second, op.getType());
    if (!entries)
      return failure();
    op.replaceAllUsesWith(entries->values);
    op.erase();
    return success();
  }

  LogicalResult expand(MatrixOp op) {
    ImplicitLocOpBuilder builder(op.getLoc(), op);
    // The record holds a zero, and then each block that is computed.
    PointwiseGraph graph;
    SmallVector<Computed> computed = {
        {{},
         {graph
              .build(builder, op.getLoc(), perElementType(op.getLike()),
                     graph.constant(0))
              .getResult(0)}}};
    int record = 1;
    std::vector<int> order(static_cast<size_t>(op.getRows()) * op.getColumns());

    for (const auto &[corner, block] : blocksOf(op)) {
      MatrixBlock mirror = block.transposed();
      auto *source = llvm::find_if(computed, [&](const Computed &other) {
        return other.block == block || other.block == mirror;
      });
      if (source != computed.end()) {
        naiveFlops += block.naiveFlops();
        ++blockCounts["copied from another"];
      } else if (std::optional<Entries> entries =
                     build(builder, block, op.getLike())) {
        source = &computed.emplace_back(
            Computed{block, std::move(*entries), record});
        record +=
            static_cast<int>(entryCount(source->entries.values.getType()));
      } else {
        return failure();
      }
      place(*source, source->block != block,
            MutableArrayRef(order).drop_front(
                size_t{op.getColumns()} * corner.first + corner.second),
            op.getColumns());
    }

    DenseI32ArrayAttr orderAttr = builder.getDenseI32ArrayAttr(order);
    for (const Computed &part : computed)
      ScatterOp::create(builder, part.entries.values, op.getArray(),
                        builder.getAttr<AccessAttr>(
                            record, /*component=*/0, part.offset, /*stride=*/1,
                            /*interleave=*/1, /*mappable=*/true,
                            /*addable=*/true, orderAttr));
    op.erase();
    return success();
  }

  void report(func::FuncOp function) const {
    if (blockCounts.empty())
      return;
    auto parts = llvm::map_to_vector(blockCounts, [](const auto &entry) {
      return llvm::formatv("{0}: {1}", entry.first, entry.second).str();
    });
    addNote(function, "assembly",
            llvm::formatv(
                "about {0} flops an element in the loops as written, and {1} "
                "after reduction; blocks {2}",
                naiveFlops, 2 * instructions, llvm::join(parts, ", ")));
  }

private:
  struct Computed {
    MatrixBlock block;
    Entries entries;
    /// In the record.
    int offset = 0;
  };

  static void place(const Computed &source, bool transposed,
                    MutableArrayRef<int> order, size_t pitch) {
    size_t columns = source.block.columns();
    for (auto [entry, index] : llvm::enumerate(source.entries.places)) {
      size_t i = entry / columns, j = entry % columns;
      if (index != Entries::kZero)
        order[transposed ? j * pitch + i : i * pitch + j] =
            source.offset + index;
    }
  }

  std::optional<Entries> build(ImplicitLocOpBuilder &builder,
                               const MatrixBlock &block, BlockType like) {
    std::optional<Method> best = algorithm == "points"
                                     ? std::nullopt
                                     : byReferenceTensors(block, unweighted);
    if (!best || algorithm != "modes")
      for (auto *find : {bySumFactorization, byQuadrature})
        if (std::optional<Method> method = find(block);
            method && (!best || method->cost < best->cost))
          best = std::move(method);
    if (!best) {
      builder.emitError("this element matrix needs tables of more than ")
          << kMaxEntries << " entries; lower the degree, or use fewer points";
      return std::nullopt;
    }
    naiveFlops += block.naiveFlops();
    instructions += best->cost;
    ++blockCounts[("by " + best->name).str()];
    return best->build(builder, like);
  }

  StringRef algorithm;
  Unweighted unweighted;
  int64_t naiveFlops = 0, instructions = 0;
  std::map<std::string, int> blockCounts;
};

struct ExpandAssemblyPass : nir::impl::ExpandAssemblyBase<ExpandAssemblyPass> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    const std::string wanted = getChoice(function, "nir.algorithm", algorithm);
    if (failed(checkAlgorithm(function, wanted)))
      return signalPassFailure();
    Expander expander(wanted);
    auto fails = [&](auto op) { return failed(expander.expand(op)); };
    if (llvm::any_of(collect<DiagonalOp>(function), fails) ||
        llvm::any_of(collect<MatrixOp>(function), fails))
      return signalPassFailure();
    expander.report(function);
    eraseDeadOperations(function);
  }
};

} // namespace
