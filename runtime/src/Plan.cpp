// An operator, made ready to apply.

#include "Plan.h"

#include "Error.h"

#include <limits>

namespace nek {

Plan::Plan(const State &state, Caches &caches, const nek_operator &op)
    : state(state), device(state.device), caches(caches), op(op),
      stages(state, caches, op),
      modes{{{Application(state, caches, op, /*add=*/false)},
             {Application(state, caches, op, /*add=*/true)},
             {Application(state, caches, op, /*add=*/false)}}},
      sum(device, state.module.value_bytes), repeats(state, caches, op) {}

int64_t Plan::inputSize() const { return vectorSize(state, inputsOf(op)); }

int64_t Plan::outputSize() const { return nek::outputSize(state, op); }

void Plan::findBoundFields() {
  boundFields.clear();
  for (const Part &part : stages.all())
    for (const nek_kernel *kernel : {&part.kernels.setup, &part.kernels.apply})
      for (const nek_slot &slot : slotsOf(*kernel))
        if (const std::span values = state.boundValues(slot); !values.empty())
          boundFields.emplace_back(slot.index, values);
}

void Plan::requireNoMapsAtInverseMass() const {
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

void Plan::arrange() {
  requireNoMapsAtInverseMass();
  stages.arrange();
  int64_t terms = 0;
  for (const Part &part : stages.all())
    if (part.declared.stage == NEK_STAGE_OUTPUT)
      terms += part.region().count();
  xSize = inputSize();
  ySize = outputSize();
  if (op.result == NEK_RESULT_NUMBER)
    sum.resize(terms);
  if (op.result == NEK_RESULT_DIAGONAL)
    repeats.find();
  arrangedAt = state.structureRevision();
}

void Plan::update() {
  if (updatedAt == state.revision())
    return refresh(/*isCapturing=*/false);
  if (arrangedAt != state.structureRevision())
    arrange();
  findBoundFields();
  stages.setUp();
  repeats.update(stages);
  updatedAt = state.revision();
}

void Plan::refresh(bool isCapturing) {
  stages.refresh();
  repeats.refresh(isCapturing);
}

void Plan::setVerdict(bool isValid) {
  if (!device.isGpu || !stages.hasPeriodicFaces() || isValid == isVerdictValid)
    return;
  const double term = isValid ? 0 : std::numeric_limits<double>::quiet_NaN();
  verdict.assignReals(device, view(&term, 1), state.module.value_bytes);
  isVerdictValid = isValid;
}

void Plan::updateIfCaptured() {
  if (capturedAt != state.structureRevision())
    return;
  update();
  // The setter does not fail, since other blocks may be about to move too.
  try {
    stages.checkMesh();
    setVerdict(true);
  } catch (const Error &error) {
    if (error.status != NEK_ERROR_GEOMETRY)
      throw;
    setVerdict(false);
  }
  // The graph may be launched on any stream.
  device.wait();
}

const Pattern &Plan::pattern() {
  if (op.result != NEK_RESULT_MATRIX)
    fail(NEK_ERROR_ARGUMENT, "operator `", op.name,
         "` has no element matrices to assemble; declare one that is `matrix(",
         "...)`");
  std::vector<Region> regions;
  for (const nek_part &part : partsOf(op))
    regions.emplace_back(state, caches, part);
  const Key key = Pattern::keyOf(state, op, regions);
  sparsity = caches.patterns.get(
      key, [&] { return Pattern(state, op, regions, key); });
  return *sparsity;
}

void Plan::markPatternGiven() {
  givenPattern = sparsity->digest();
  sparsity->isKnown = true;
}

void Plan::requireKnownPattern() const {
  if (!givenPattern || sparsity->isKnown)
    return;
  if (givenPattern != sparsity->digest())
    fail(NEK_ERROR_NOT_SET, "the pattern of operator `", op.name,
         "` has changed since it was asked for; call nek_csr_pattern again");
  sparsity->isKnown = true;
}

void Plan::prepare(ModeId id) {
  Mode &mode = modes[id];
  const bool isStale = mode.arrangedAt != state.structureRevision();
  const Pattern *sparse = isStale && id == kAssemble ? &pattern() : nullptr;
  update();
  // Not in `update`, which may run when only some blocks have moved.
  stages.checkMesh();
  setVerdict(true);
  if (isStale)
    mode.application.arrange(stages.applied(), sparse);
  mode.arrangedAt = state.structureRevision();
  mode.preparedAt = state.revision();
}

void Plan::prepare() {
  prepare(kOverwrite);
  prepare(kAdd);
  if (sparsity)
    prepare(kAssemble);
}

bool Plan::begin(ModeId id) {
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

void Plan::checkVectors(const std::byte *x, const std::byte *y,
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

Plan::Pending Plan::start(const std::byte *x, std::byte *y, bool add) {
  if (pending && pending->revision == state.revision())
    fail(NEK_ERROR_ARGUMENT, "an application of operator `", op.name,
         "` has begun; call nek_apply_end first");
  const ModeId id = add ? kAdd : kOverwrite;
  const bool isCapturing = begin(id);
  checkVectors(x, y, "y", ySize);
  if (isCapturing)
    capturedAt = state.structureRevision();
  pending.reset();
  return {x, y, id, state.revision()};
}

void Plan::run(const Pending &application, Application::Work work) {
  const auto &[x, y, mode, revision] = application;
  const bool isNumber = op.result == NEK_RESULT_NUMBER;
  modes[mode].application.run(x, isNumber ? sum.terms() : y, work);
  if (work != Application::Work::Early && isNumber)
    sum.run(y, mode == kAdd);
  if (work != Application::Work::Early && op.result == NEK_RESULT_DIAGONAL)
    repeats.addTo(y);
  if (work != Application::Work::Early && verdict.data() && isVerdictValid &&
      ySize > 0 && device.isCapturing())
    device.sumSegments({.destination = y,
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

void Plan::apply(const std::byte *x, std::byte *y, bool add) {
  run(start(x, y, add), Application::Work::All);
}

void Plan::beginApply(const std::byte *x, std::byte *y, bool add) {
  const Pending application = start(x, y, add);
  run(application, Application::Work::Early);
  pending = application;
}

void Plan::endApply() {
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
  run(*pending, Application::Work::Late);
  pending.reset();
}

void Plan::assemble(std::byte *values, int64_t count) {
  const bool isCapturing = begin(kAssemble);
  requireKnownPattern();
  requireArray(values, "values", count, std::ssize(sparsity->columns),
               "the nonzeros of operator `", op.name, "`");
  checkVectors(nullptr, values, "values", count);
  if (isCapturing)
    capturedAt = state.structureRevision();
  modes[kAssemble].application.run(nullptr, values, Application::Work::All);
  device.finish();
}

} // namespace nek
