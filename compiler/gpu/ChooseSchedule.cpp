// Chooses each kernel's schedule and block size by estimated cycles.

#include "gpu/Mapping.h"
#include "gpu/Passes.h"
#include "transforms/Utilities.h"

#include "llvm/Support/FormatVariadic.h"

#include <map>

namespace nekc::cuda {
#define GEN_PASS_DEF_CHOOSESCHEDULE
#include "gpu/Passes.h.inc"
} // namespace nekc::cuda

using namespace mlir;
using namespace nekc;
using namespace nekc::cuda;
using namespace nekc::schedule;

/// Blocks of at most this much shared memory leave room for others beside them.
static constexpr int64_t kModestSharedBytes = int64_t{48} * 1024;
/// A workspace in global memory, or one so large that few warps are resident.
static constexpr double kScratchPenalty = 4;

/// As many as the mapping prefers, but fewer if that keeps the block modest.
static int chooseElements(const Mapping &mapping, const Device &device) {
  int step = mapping.size.elements;
  // Less than a warp would idle most lanes.
  int fewest = std::min(mapping.size.preferredElements,
                        std::max(kWarpSize / mapping.size.threads, 1) * step);
  if (mapping.workspaceBytes(fewest) > device.sharedBytes)
    return mapping.size.preferredElements;
  int elements = mapping.size.preferredElements;
  while (elements > fewest &&
         mapping.workspaceBytes(elements) >
             std::min<int64_t>(kModestSharedBytes, device.sharedBytes))
    elements = std::max(elements - fewest, fewest);
  return elements;
}

/// Traces are left elementwise, since kernels of any schedule share them.
static void setStoredInterleave(func::FuncOp function, int interleave) {
  function.walk([&](Operation *op) {
    auto access = op->getAttrOfType<nir::AccessAttr>("access");
    if (access && access.getInterleave() == 0 &&
        !holdsTraces(op->getOperands().drop_back().back()))
      op->setAttr("access",
                  nir::AccessAttr::get(op->getContext(), access.getRecord(),
                                       access.getComponent(),
                                       access.getOffset(), access.getStride(),
                                       interleave, access.getMappable(),
                                       access.getAddable(), access.getOrder()));
  });
}

namespace {

struct Candidate {
  StringRef name;
  std::unique_ptr<Mapping> mapping;
  int elements = 0;
  double cycles = 0;
};

struct ChooseSchedulePass : cuda::impl::ChooseScheduleBase<ChooseSchedulePass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(nir::checkChoice(module, "GPU schedule", schedule,
                                {"auto", "element", "line", "dense"})))
      return signalPassFailure();

    // By operator and part.
    std::map<std::pair<int, int>, int> interleaves;
    auto keyOf = [](func::FuncOp function) {
      nir::KernelInfo info = nir::getKernelInfo(function).value();
      return std::pair(info.subject, info.part);
    };
    for (func::FuncOp function : module.getOps<func::FuncOp>()) {
      FailureOr<int> interleave = choose(function);
      if (failed(interleave))
        return signalPassFailure();
      if (isApply(function))
        interleaves[keyOf(function)] = *interleave;
    }
    for (func::FuncOp function : module.getOps<func::FuncOp>())
      setStoredInterleave(function, std::max(interleaves[keyOf(function)], 1));
  }

  static bool isApply(func::FuncOp function) {
    return nir::getKernelInfo(function).value().role == nir::KernelRole::Apply;
  }

  StringRef wantedSchedule(func::FuncOp function) {
    if (auto given = function->getAttrOfType<StringAttr>(kScheduleAttribute))
      return given;
    if (isApply(function) && schedule != "auto")
      return schedule;
    return plain ? "element" : "auto";
  }

  /// Returns the interleaving that suits the kernel's stored data.
  FailureOr<int> choose(func::FuncOp function) {
    Device device = {single, plain, sharedBytes, tensorCores};
    std::optional<ElementLoop> loop = analyzeKernel(function, device);
    if (!loop)
      return failure();
    StringRef wanted = wantedSchedule(function);

    Candidate best;
    SmallVector<std::string> verdicts;
    for (auto [name, factory] : kMappings) {
      if (wanted != "auto" && wanted != name)
        continue;
      std::string obstacle;
      Candidate candidate = {
          name, factory(*loop, Precision(function, single).arithmetic, device,
                        obstacle)};
      if (candidate.mapping && wanted == "auto" &&
          !candidate.mapping->fitsRegisters)
        obstacle = "it needs too many registers";
      if (!obstacle.empty()) {
        verdicts.push_back(
            wanted == name
                ? obstacle
                : llvm::formatv("`{0}` is out, as {1}", name, obstacle).str());
        continue;
      }
      candidate.elements = chooseElements(*candidate.mapping, device);
      candidate.cycles = candidate.mapping->cycles;
      if (candidate.mapping->workspaceBytes(candidate.elements) >
          sharedBytes / 2)
        candidate.cycles *= kScratchPenalty;
      verdicts.push_back(
          llvm::formatv("`{0}` takes about {1:f0} cycles an element", name,
                        candidate.cycles));
      if (!best.mapping || candidate.cycles < best.cycles)
        best = std::move(candidate);
    }
    if (!best.mapping)
      return emitError(function.getLoc())
             << "this operator cannot take the GPU schedule `" << wanted << "`"
             << (verdicts.empty() ? "" : ": ") << llvm::join(verdicts, "; ");

    int64_t count =
        elements != 0 && isApply(function) ? elements : best.elements;
    if (auto given = function->getAttrOfType<IntegerAttr>(kElementsAttribute))
      count = given.getValue().getSExtValue();
    if (failed(checkElements(function, *best.mapping, count)))
      return failure();
    Builder builder(function);
    function->setAttr(kScheduleAttribute, builder.getStringAttr(best.name));
    function->setAttr(kElementsAttribute, builder.getI64IntegerAttr(count));
    nir::addNote(function, "schedule",
                 best.mapping->description + ", because " +
                     (wanted == "auto" ? llvm::join(verdicts, "; ")
                                       : "it was asked for"));
    return best.mapping->interleavesElements() ? static_cast<int>(count) : 1;
  }
};

} // namespace
