#include "gpu/Mapping.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cuda;
using namespace nekc::schedule;

static constexpr int64_t kMaxThreads = 1024;
/// They fill the 4 KiB of a kernel's parameters.
static constexpr unsigned kMaxArrays = 63;

Value Batch::isActive(Value position) const {
  return builder.both(builder.isLess(position, endActive),
                      builder.negation(builder.isLess(position, firstActive)));
}

Value Batch::elementAt(Value position) const {
  return builder.plus(
      first, builder.clamp(position, firstActive, builder.plus(endActive, -1)));
}

View Batch::workspaceAt(Value position) const {
  View view = workspace;
  view.pointer = builder.advance(view.pointer, view.scalar,
                                 builder.times(position, workspaceStride));
  return view;
}

void Batch::barrier() const { gpu::BarrierOp::create(builder); }

void Mapping::planRecords(Scratch::Residence staged) {
  // Rows of odd length put the lines of a sweep in different banks.
  scratch.emplace(steps, [](int64_t stride) { return stride | 1; });
  for (const Record &record : loop.records) {
    scratch->addRecord(record, record.isStoredData ? Scratch::Residence::Array
                                                   : staged);
    cycles +=
        (record.isStoredData ? 1 : 3) * record.access.getRecord() / kAccessRate;
  }
}

void Mapping::bind(const Batch &batch, Value position) {
  LaneBuilder &builder = batch.builder;
  View base = batch.workspaceAt(position);
  for (Scratch::Buffer &buffer : scratch->buffers)
    buffer.view = builder.shift(base, buffer.offset);

  for (auto [record, buffer] : llvm::zip(loop.records, scratch->buffers)) {
    if (!record.isStoredData)
      continue;
    int64_t interleave = std::max(record.access.getInterleave(), 1);
    Value start = recordStart(builder, batch.elementAt(position),
                              record.access.getRecord(), interleave);
    buffer.view = {builder.advance(batch.arguments.arrayOf(record).data,
                                   record.scalar, start),
                   record.scalar, interleave, record.isLoaded()};
  }
}

std::optional<ElementLoop> cuda::analyzeKernel(func::FuncOp function,
                                               const Device &device) {
  SmallVector<scf::ForOp> loops = findElementLoops(function);
  if (!nir::getKernelInfo(function) ||
      !llvm::all_of(function.getArgumentTypes(),
                    llvm::IsaPred<nir::ArrayType>) ||
      loops.size() != 1 ||
      !loops[0].getLowerBound().getDefiningOp<nir::ElementRangeOp>()) {
    function.emitOpError(
        "is no kernel with one loop over its range of elements, "
        "and so cannot run on a GPU");
    return std::nullopt;
  }
  if (function.getNumArguments() > kMaxArrays) {
    emitError(function.getLoc())
        << "a GPU kernel takes at most " << kMaxArrays
        << " functions, fields and params; make some of them one tensor";
    return std::nullopt;
  }
  return ElementLoop::analyze(loops[0], Precision(function, device.single));
}

LogicalResult cuda::checkElements(Operation *kernel, const Mapping &mapping,
                                  int64_t elements) {
  int64_t step = mapping.size.elements;
  int64_t most = kMaxThreads / mapping.size.threads * step;
  if (elements >= step && elements <= most && elements % step == 0)
    return success();
  InFlightDiagnostic error = emitError(kernel->getLoc());
  error << "this operator's GPU schedule takes " << step << " to " << most
        << " elements per thread block";
  if (step > 1)
    error << ", in steps of " << step;
  return error << ", not " << elements;
}
