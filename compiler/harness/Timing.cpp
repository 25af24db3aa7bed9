// Times one operator of a module through libnek.

#include "harness/Timing.h"

#include "harness/Stopwatch.h"

#include <deque>
#include <optional>
#include <string_view>

namespace nekc::harness {

static std::set<int64_t> slotsOfKind(const nek_operator &op,
                                     nek_slot_kind kind) {
  std::set<int64_t> indices;
  for (const nek_block_operator &onBlock : std::span(op.blocks, op.n_blocks))
    for (const nek_kernel &kernel : {onBlock.cpu.setup, onBlock.cpu.apply,
                                     onBlock.gpu.setup, onBlock.gpu.apply})
      for (const nek_slot &slot : std::span(kernel.slots, kernel.n_slots))
        if (slot.kind == kind)
          indices.insert(slot.index);
  return indices;
}

std::set<int64_t> usedFunctions(const nek_operator &op) {
  std::set<int64_t> functions = slotsOfKind(op, NEK_SLOT_FIELD);
  functions.insert(op.inputs, op.inputs + op.n_inputs);
  functions.insert(op.outputs, op.outputs + op.n_outputs);
  return functions;
}

std::vector<int64_t> countedFunctions(const nek_module &module,
                                      const nek_operator &op) {
  std::set<int64_t> fields = slotsOfKind(op, NEK_SLOT_FIELD);
  std::vector<int64_t> inputs(op.inputs, op.inputs + op.n_inputs),
      outputs(op.outputs, op.outputs + op.n_outputs);
  for (int64_t builtIn : {NEK_SPACE_POINTS, NEK_SPACE_ELEMENT})
    for (const std::vector<int64_t> &functions :
         {inputs, outputs, std::vector(fields.begin(), fields.end())})
      for (int64_t function : functions)
        if (module.functions[function].space > builtIn)
          return functions;
  return outputs;
}

/// Nearly constant and positive, which keeps most nonlinear forms finite.
static std::vector<double> drawValues(int64_t count, Random &random) {
  std::vector<double> values(count);
  for (double &value : values)
    value = 1 + 1e-6 * random.uniform();
  return values;
}

Timing timeOperator(const nek_module &module, const char *device,
                    const nek_operator &op, const Domain &domain,
                    double budget) {
  const bool isCpu = std::string_view(device) == "cpu";
  const Clock clock = isCpu ? Clock::Thread : Clock::Wall;
  // Starts the device, which is no part of an operator's set-up.
  const Session idle(module, device, {});

  Random random;
  std::optional<Session> session;
  double setup =
      timeOnce([&] { session.emplace(module, device, domain); }, clock);

  for (int64_t param : slotsOfKind(op, NEK_SLOT_PARAM))
    if (!module.params[param].defaults)
      session->setParam(param,
                        std::vector<double>(module.params[param].size, 1));
  for (int64_t field : slotsOfKind(op, NEK_SLOT_FIELD)) {
    std::vector<double> values =
        drawValues(session->functionSize(field), random);
    setup += timeOnce([&] { session->setField(field, values); }, clock);
  }

  Session::Sizes sizes = session->sizes(op);
  // On a CPU the vectors are a solver's own, and so not in libnek's huge pages.
  std::deque<AlignedArray> arrays;
  auto allocate = [&](int64_t size) {
    return isCpu ? Session::Vector{arrays.emplace_back(size).data(), size}
                 : session->allocate(size);
  };
  const Session::Vector x = allocate(sizes.input), y = allocate(sizes.output);
  session->write(x, drawValues(x.size, random));
  auto apply = [&] { session->apply(op, x, y); };
  double first = timeOnce(apply, clock);
  double best = timeBest(apply, budget, clock);
  return {best, setup + std::max(0.0, first - best)};
}

} // namespace nekc::harness
