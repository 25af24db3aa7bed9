// Times one operator of a module through libnek.

#include "bench/Timing.h"

#include "bench/Stopwatch.h"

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

/// The DoFs of the function 1.
static std::vector<double> functionOne(const nek_module &module, int64_t space,
                                       const Domain &domain, Session &session) {
  std::vector<double> values(session.spaceSize(space), 1);
  if (!domain.unities.contains(space))
    return values;
  int64_t next = 0;
  for (int64_t block = 0; block < module.n_blocks; ++block) {
    const std::vector<double> &one = domain.unities.at(space)[block];
    const int64_t elements = domain.meshes[block].elements,
                  group = module.blocks[block].interleave;
    if (!domain.continuous.contains(space)) {
      for (int64_t element = 0; element < elements; element += group)
        for (double value : one)
          for (int64_t lane = 0; lane < group; ++lane)
            values[next++] = value;
    } else if (elements > 0) {
      int64_t entry = 0;
      for (int32_t dof : session.map(block, space, elements * std::ssize(one)))
        values[dof] = one[entry++ % one.size()];
    }
  }
  return values;
}

/// Appends a nearly constant function, which keeps log(det(I + grad(w))) and
/// most other nonlinear forms finite.
static void drawFunction(const nek_module &module, int64_t function,
                         const Domain &domain, Session &session, Random &random,
                         std::vector<double> &values) {
  const nek_function &described = module.functions[function];
  const std::vector<double> one =
      functionOne(module, described.space, domain, session);
  for (int64_t component = 0; component < described.n_components; ++component)
    for (double dof : one)
      values.push_back(kPlainValue * dof + 1e-6 * random.uniform());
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
                    const TimingOptions &options) {
  const bool isCpu = std::string_view(device) == "cpu";
  const Clock clock =
      isCpu && options.threads == 1 ? Clock::Thread : Clock::Wall;
  // Starts the device, which is no part of an operator's set-up.
  const Session idle(module, device, {});

  Random random;
  std::optional<Session> session;
  Timing timing;
  double &setup = timing.setupSeconds;
  setup = timeOnce(
      [&] {
        session.emplace(module, device, domain, isCpu ? options.threads : 1);
      },
      clock);
  timing.mapSeconds = timeOnce([&] { session->buildMaps(domain); }, clock);
  setup += timing.mapSeconds;
  for (int64_t space : domain.continuous)
    timing.uniqueDofs[space] = session->spaceSize(space);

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
  if (options.csr) {
    setup += timeOnce([&] { sizes.output = session->nonzeroCount(op); }, clock);
    timing.nonzeros = sizes.output;
  }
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
  auto call = [&] {
    options.csr ? session->assemble(op, y) : session->apply(op, x, y);
  };
  const double first = timeOnce(call, clock);
  timing.seconds = timeBest(call, options.budget, clock);
  setup += std::max(0.0, first - timing.seconds);
  return timing;
}

} // namespace nekc::harness
