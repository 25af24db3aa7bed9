// Times one operator of a module through libnek.

#include "harness/Timing.h"

#include "harness/Stopwatch.h"

#include <cmath>
#include <deque>
#include <optional>
#include <string_view>

namespace nekc::harness {

static std::set<int64_t> slotsOfKind(const nek_operator &op,
                                     nek_slot_kind kind) {
  std::set<int64_t> indices;
  for (const nek_part &part : std::span(op.parts, op.n_parts))
    for (const nek_kernel &kernel :
         {part.cpu.setup, part.cpu.apply, part.gpu.setup, part.gpu.apply})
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

/// Inside the domains of most functions, and at none of their special points.
static constexpr double kPlainValue = 0.7;

/// Appends a nearly constant function, which keeps log(det(I + grad(w))) and
/// most other nonlinear forms finite.
static void drawFunction(const nek_module &module, int64_t function,
                         const Domain &domain, Session &session, Random &random,
                         std::vector<double> &values) {
  auto unity = domain.unities.find(module.functions[function].space);
  for (int64_t i = 0, size = session.functionSize(function); i < size; ++i) {
    double one = unity == domain.unities.end()
                     ? 1
                     : unity->second[i % unity->second.size()];
    values.push_back(kPlainValue * one + 1e-6 * random.uniform());
  }
}

/// Positive; and positive definite, if it is a square matrix.
static std::vector<double> plainParam(int64_t size) {
  const int64_t side = std::lround(std::sqrt(size));
  std::vector<double> values(size, kPlainValue / 4);
  for (int64_t i = 0; i < size; i += side + 1)
    values[i] = kPlainValue;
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
      session->setParam(param, plainParam(module.params[param].size));
  for (int64_t field : slotsOfKind(op, NEK_SLOT_FIELD)) {
    if (module.functions[field].role == NEK_SHARE)
      continue;
    std::vector<double> values;
    drawFunction(module, field, domain, *session, random, values);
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
  std::vector<double> values;
  for (int64_t input : std::span(op.inputs, op.n_inputs))
    drawFunction(module, input, domain, *session, random, values);
  session->write(x, values);
  auto apply = [&] { session->apply(op, x, y); };
  double first = timeOnce(apply, clock);
  double best = timeBest(apply, budget, clock);
  return {best, setup + std::max(0.0, first - best)};
}

} // namespace nekc::harness
