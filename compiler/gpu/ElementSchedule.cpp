// A thread per element: the CPU's schedule, with a thread for each lane.

#include "gpu/Mapping.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cuda;
using namespace nekc::schedule;

/// Straight-line code of this length still fits the instruction cache.
static constexpr int64_t kMaxUnrolled = 3000;
/// Of a thread's 255; the others hold addresses and partial sums.
static constexpr int64_t kMaxRegisters = 160;

/// The most values alive between two operations, with those of a pointwise
/// function's results taking the places of its operands.
static int64_t peakValues(const ElementLoop &loop) {
  int64_t peak = 0;
  for (Operation *op : loop.work) {
    int64_t operands = 0;
    for (Value operand : op->getOperands())
      if (isa_and_present<nir::SweepOp, nir::AddOp>(operand.getDefiningOp()))
        operands += nir::entryCount(operand.getType());
    peak = std::max<int64_t>(
        {peak, operands,
         op->getNumResults() * nir::entryCount(op->getResult(0).getType())});
  }
  return peak;
}

namespace {

class ElementMapping : public Mapping {
public:
  ElementMapping(ElementLoop &loop, FloatType scalar, bool plain)
      : Mapping(loop, scalar), plain(plain) {
    steps = plain ? buildPlainSchedule(loop.work, loop.plans)
                  : buildSchedule(loop.work, loop.plans, kMaxUnrolled);
    planRecords(Scratch::Residence::Staged);
    scratch->addTemporaries();
    // An odd size puts the threads in different banks.
    workspace = scratch->allocate() | 1;
    size = {1, 1, 2 * kWarpSize};

    cycles += static_cast<double>(countInstructions(loop.work, loop.plans)) /
              kArithmeticRate;
    // Loops index their values, which registers do not allow.
    fitsRegisters = steps.loops.empty() &&
                    llvm::none_of(steps.steps,
                                  [](const Schedule::Step &step) {
                                    return step.hasOwnLoops;
                                  }) &&
                    registersFor(peakValues(loop)) <= kMaxRegisters;
    description = "a thread per element";
  }

  bool interleavesElements() const override { return true; }

  void emit(const Batch &batch) override {
    batch.builder.branch(batch.isActive(batch.thread), [&] {
      bind(batch, batch.thread);
      Pacer none;
      emitSchedule(
          {batch.builder, batch.arguments, none, loop.plans, *scratch, plain},
          steps);
    });
  }

private:
  bool plain;
};

} // namespace

std::unique_ptr<Mapping> cuda::mapElements(ElementLoop &loop, FloatType scalar,
                                           const Device &device,
                                           std::string &) {
  return std::make_unique<ElementMapping>(loop, scalar, device.plain);
}
