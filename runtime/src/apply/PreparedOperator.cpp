// An operator, made ready to apply.

#include "apply/PreparedOperator.h"

#include "apply/Results.h"
#include "base/Error.h"

#include <limits>

namespace nek {

PreparedOperator::PreparedOperator(const State &state, Caches &caches,
                                   const nek_operator &op)
    : sparsity(state, caches, op), state(state), device(state.device), op(op),
      sequence(state, caches, op), application({state, caches, op, sequence}),
      assembly({state, caches, op, sequence}) {
  addApplication(application, op);
  if (writesMatrices(op))
    addAssembly(assembly, sparsity);
}

int64_t PreparedOperator::inputSize() const {
  return vectorSize(state, inputsOf(op));
}

int64_t PreparedOperator::outputSize() const {
  return nek::outputSize(state, op);
}

void PreparedOperator::findBoundFields() {
  boundFields.clear();
  for (const PartLauncher &part : sequence.all())
    for (const nek_kernel *kernel : {&part.kernels.setup, &part.kernels.apply})
      for (const nek_slot &slot : slotsOf(*kernel))
        if (const std::span values = state.boundValues(slot); !values.empty())
          boundFields.emplace_back(slot.index, values);
}

void PreparedOperator::requireNoMapsAtInverseMass() const {
  if (op.inverse_mass == 0)
    return;
  for (int64_t function : op.inverse_mass > 0 ? outputsOf(op) : inputsOf(op))
    if (const int64_t space = state.module.functions[function].space;
        state.isMapped(space))
      fail(NEK_ERROR_ARGUMENT, "operator `", op.name,
           "` inverts each element's mass matrix, but space `",
           state.module.spaces[space],
           "` has a map; `inverse_mass` needs a space without one");
}

void PreparedOperator::arrange() {
  requireNoMapsAtInverseMass();
  sequence.arrange();
  xSize = inputSize();
  ySize = outputSize();
  application.arrange();
  assembly.arrange();
  arrangedAt = state.structureRevision();
}

void PreparedOperator::update() {
  if (updatedAt == state.revision())
    return refresh(/*isCapturing=*/false);
  if (arrangedAt != state.structureRevision())
    arrange();
  findBoundFields();
  sequence.setUp();
  application.update();
  assembly.update();
  updatedAt = state.revision();
}

void PreparedOperator::refresh(bool isCapturing) {
  sequence.refresh();
  application.refresh(isCapturing);
  assembly.refresh(isCapturing);
}

void PreparedOperator::setVerdict(bool isValid) {
  if (!device.isGpu || !sequence.hasPeriodicFaces() ||
      isValid == isVerdictValid)
    return;
  const double term = isValid ? 0 : std::numeric_limits<double>::quiet_NaN();
  verdict.assignReals(device, view(&term, 1), state.module.value_bytes);
  isVerdictValid = isValid;
}

void PreparedOperator::updateIfCaptured() {
  if (capturedAt != state.structureRevision())
    return;
  update();
  // The setter does not fail, since other blocks may be about to move too.
  try {
    sequence.checkMesh();
    setVerdict(true);
  } catch (const Error &error) {
    if (error.status != NEK_ERROR_GEOMETRY)
      throw;
    setVerdict(false);
  }
  // The graph may be launched on any stream.
  device.wait();
}

void PreparedOperator::prepare(ModeId id) {
  Mode &mode = modes[id];
  const bool isStale = mode.arrangedAt != state.structureRevision();
  if (isStale && id == kAssemble)
    sparsity.find();
  update();
  // Not in `update`, which may run when only some blocks have moved.
  sequence.checkMesh();
  setVerdict(true);
  if (isStale)
    (id == kAssemble ? assembly : application).bind(id == kAdd);
  mode.arrangedAt = state.structureRevision();
  mode.preparedAt = state.revision();
}

void PreparedOperator::prepare() {
  prepare(kOverwrite);
  prepare(kAdd);
  if (sparsity.wasFound())
    prepare(kAssemble);
}

bool PreparedOperator::begin(ModeId id) {
  const bool isCapturing = device.isCapturing();
  if (modes[id].preparedAt == state.revision())
    refresh(isCapturing);
  else if (isCapturing)
    fail(NEK_ERROR_CAPTURE, "operator `", op.name,
         "` is not prepared, and the stream is being captured; call "
         "nek_prepare after the last setter, before the capture begins");
  else
    prepare(id);
  return isCapturing;
}

void PreparedOperator::checkVectors(const std::byte *x, const std::byte *y,
                                    const char *yName, int64_t count) const {
  auto check = [&](const std::byte *vector, const char *name, int64_t size) {
    if (size > 0) {
      requirePointer(vector, name);
      device.requireReachable(vector, size, name);
    }
    return view(vector, size * state.module.value_bytes);
  };
  std::span input = check(x, "x", xSize), output = check(y, yName, count);
  if (overlap(input, output))
    fail(NEK_ERROR_ARGUMENT, "x and y overlap: operator `", op.name, "` reads ",
         xSize, " values and writes ", count, ", and cannot work in place");
  for (const auto &[function, memory] : boundFields)
    if (overlap(memory, output))
      fail(NEK_ERROR_ARGUMENT, yName, " overlaps field `",
           state.module.functions[function].name, "`, which operator `",
           op.name, "` reads");
}

void PreparedOperator::start(const std::byte *x, std::byte *y, bool add) {
  if (pending && pending->revision == state.revision())
    fail(NEK_ERROR_ARGUMENT, "an application of operator `", op.name,
         "` has begun; call nek_apply_end first");
  const bool isCapturing = begin(add ? kAdd : kOverwrite);
  checkVectors(x, y, "y", ySize);
  if (isCapturing)
    capturedAt = state.structureRevision();
  pending.reset();
  application.aim(x, y);
}

void PreparedOperator::finish() {
  if (verdict.data() && isVerdictValid && ySize > 0 && device.isCapturing())
    device.sumSegments({.destination = application.y.data,
                        .destinationStride = 0,
                        .index = nullptr,
                        .source = verdict.data(),
                        .sourceStride = 0,
                        .start = nullptr,
                        .count = 1,
                        .components = 1,
                        .add = 1});
  device.finish();
}

void PreparedOperator::apply(const std::byte *x, std::byte *y, bool add) {
  start(x, y, add);
  application.run(add);
  finish();
}

void PreparedOperator::beginApply(const std::byte *x, std::byte *y, bool add) {
  start(x, y, add);
  application.runEarly(add);
  device.finish();
  pending = Pending{add, state.revision()};
}

void PreparedOperator::endApply() {
  if (!pending)
    fail(NEK_ERROR_ARGUMENT, "no application of operator `", op.name,
         "` has begun; call nek_apply_begin first");
  if (pending->revision != state.revision())
    fail(NEK_ERROR_ARGUMENT,
         "something was set after the application of "
         "operator `",
         op.name, "` began; call nek_apply_begin again");
  if (device.isCapturing())
    capturedAt = state.structureRevision();
  application.runLate(pending->adds);
  finish();
  pending.reset();
}

void PreparedOperator::assemble(std::byte *values, int64_t count) {
  const bool isCapturing = begin(kAssemble);
  sparsity.requireKnown();
  requireArray(values, "values", count, std::ssize(sparsity.last().columns),
               "the nonzeros of operator `", op.name, "`");
  checkVectors(nullptr, values, "values", count);
  if (isCapturing)
    capturedAt = state.structureRevision();
  assembly.aim(nullptr, values);
  assembly.run(/*adds=*/false);
  device.finish();
}

} // namespace nek
