// Compares the GPU's results with reference values, the CPU's, and themselves.

#include "GpuRun.h"

#include <cmath>
#include <cstdio>
#include <cstring>
#include <iterator>
#include <sstream>

namespace nekc::pack {

using harness::Domain;
using harness::Random;
using harness::Session;
using Values = std::vector<double>;

static constexpr int kRepeats = 3;

/// A(x), written over NaNs; or `start` + A(x).
static Values evaluate(Session &session, const nek_operator &op,
                       const Values &input, const Values *start = nullptr) {
  Session::Sizes sizes = session.sizes(op);
  if (std::ssize(input) != sizes.input)
    throw std::runtime_error(std::string(op.name) + " takes another size of x");
  Session::Vector x = session.allocate(sizes.input),
                  y = session.allocate(sizes.output);
  session.write(x, input);
  session.write(y, start ? *start : Values(sizes.output, NAN));
  if (start)
    session.applyAdd(op, x, y);
  else
    session.apply(op, x, y);
  return session.read(y);
}

static Values randomValues(int64_t count, Random &random) {
  Values values(count);
  std::ranges::generate(values, [&] { return random.uniform(); });
  return values;
}

namespace {

/// The checks of one module. The first that fails throws.
class Checker {
public:
  explicit Checker(const nek_module &module) : module(module) {}

  void compareWithReference(std::istream &file);
  void compareWithCpu(int64_t elements, bool mapped);

  double largestError = 0;

private:
  void compare(const Values &actual, const Values &expected,
               const std::string &what);

  const nek_module &module;
  Random random;
};

} // namespace

void Checker::compare(const Values &actual, const Values &expected,
                      const std::string &what) {
  if (actual.size() != expected.size())
    throw std::runtime_error(what + ": the sizes differ");
  double scale = 0;
  for (double value : expected)
    scale = std::max(scale, std::abs(value));
  const double tolerance = module.value_bytes == sizeof(float) ? 1e-4 : 1e-11;
  for (size_t i = 0; i < actual.size(); ++i) {
    double error = std::abs(actual[i] - expected[i]) / scale;
    if (!(error <= tolerance)) {
      std::ostringstream message;
      message << what << ": entry " << i << " is " << actual[i] << ", not "
              << expected[i] << "; relative error " << error;
      throw std::runtime_error(message.str());
    }
    largestError = std::max(largestError, error);
  }
}

/// Each line is a name and its values: `nodes`, a param, or an operator's name
/// after `x:` or `y:`.
void Checker::compareWithReference(std::istream &file) {
  std::map<std::string, Values> table;
  for (std::string name, line; file >> name && std::getline(file, line);) {
    std::istringstream numbers(line);
    table[name].assign(std::istream_iterator<double>(numbers), {});
  }
  Session gpu(module, kDevice, {{{1, table["nodes"]}}, {}});
  for (int64_t param = 0; param < module.n_params; ++param)
    gpu.setParam(param, table[module.params[param].name]);
  for (const nek_operator &op :
       std::span(module.operators, module.n_operators)) {
    std::string name = op.name;
    compare(evaluate(gpu, op, table["x:" + name]), table["y:" + name],
            name + " against the reference");
  }
}

void Checker::compareWithCpu(int64_t elements, bool mapped) {
  Domain domain = {{looseMesh(module, elements)}, {}};
  if (mapped) {
    // At random, so that DoFs have from none to many contributions.
    int64_t entries = elements * module.blocks->elements[kSpace].n_dofs;
    std::vector<int32_t> map(entries);
    std::ranges::generate(map, [&] { return random.below(entries / 2); });
    domain.maps[kSpace] = {entries / 2, {map}};
  }
  Session cpu(module, "cpu", domain), gpu(module, kDevice, domain);

  for (const nek_operator &op :
       std::span(module.operators, module.n_operators)) {
    const Values x = randomValues(cpu.sizes(op).input, random);
    const Values y = evaluate(cpu, op, x);
    for (const Values *start : {static_cast<const Values *>(nullptr), &y}) {
      const std::string what = std::string(op.name) +
                               (mapped ? ", mapped" : "") +
                               (start ? ", added" : "");
      const Values first = evaluate(gpu, op, x, start);
      compare(first, evaluate(cpu, op, x, start), what + " against the CPU");
      for (int run = 1; run < kRepeats; ++run)
        if (std::memcmp(evaluate(gpu, op, x, start).data(), first.data(),
                        first.size() * sizeof(double)) != 0)
          throw std::runtime_error(what + ": two runs give different bits");
    }
  }
}

/// Gives the largest error.
static double checkModule(const nek_module &module, int64_t elements,
                          const std::string &reference) {
  if (reference == "behaviour") {
    checkBehaviour(module, elements);
    return 0;
  }
  Checker checker(module);
  if (reference != "-") {
    std::ifstream file = openFile(reference);
    checker.compareWithReference(file);
  }
  for (bool mapped : {false, true})
    checker.compareWithCpu(elements, mapped);
  return checker.largestError;
}

bool runChecks(std::istream &list) {
  int passed = 0, failed = 0;
  std::string path, reference;
  for (int64_t elements = 0; list >> path >> elements >> reference;) {
    const nek_module &module = loadModule(path);
    try {
      const double error = checkModule(module, elements, reference);
      std::printf("ok      %-60s %.1e\n", path.c_str(), error);
      ++passed;
    } catch (const std::runtime_error &error) {
      std::printf("FAILED  %s: %s\n", path.c_str(), error.what());
      ++failed;
    }
    std::fflush(stdout);
  }
  std::printf("%d modules passed, %d failed\n", passed, failed);
  return passed > 0 && failed == 0;
}

} // namespace nekc::pack
