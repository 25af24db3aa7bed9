// `nekc check`: compiled kernels against a dense evaluation.

#include "harness/Check.h"

#include "harness/Jit.h"
#include "harness/Sampling.h"
#include "harness/Session.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using llvm::ArrayRef;
using llvm::Error;
using llvm::formatv;

namespace nekc::harness {

/// Relative to the largest magnitude of the dense result.
static constexpr double kTolerance = 1e-11;

namespace {

/// Data on which an operator is finite, and its value there.
struct Case {
  Sample sample;
  DenseResult expected;
};

/// The largest error so far, and where it was seen.
struct Deviation {
  double error = 0;
  std::string where;
};

} // namespace

/// Tries the roughest data first, then what sqrt(u), log(det(I + grad(u))),
/// acosh(u) and their like can take.
static std::optional<Case> findCase(DenseEvaluator &dense,
                                    const Program &program, const Operator &op,
                                    bool useMaps) {
  for (double spread : {1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5}) {
    for (double mean : {0.0, 0.5, 2.0}) {
      Sample sample = drawSample(program, useMaps, {mean, spread});
      DenseResult expected = dense.apply(op, sample);
      if (std::isfinite(llvm::sum_of(expected.magnitudes)))
        return Case{std::move(sample), std::move(expected)};
    }
  }
  return std::nullopt;
}

static Session openSession(const LoadedModule &module, const Sample &sample,
                           bool useMaps) {
  Domain domain{sample.meshes, {}};
  for (auto [space, numbering] : llvm::enumerate(sample.numberings))
    if (useMaps && takesMap(space))
      domain.maps.emplace(space, numbering);

  Session session(module.descriptor, domain);
  for (int64_t param = 0; param < module.descriptor.n_params; ++param)
    session.setParam(param, sample.params[param]);
  for (int64_t index = 0; index < module.descriptor.n_functions; ++index)
    if (module.descriptor.functions[index].role == NEK_FIELD)
      session.setField(index, sample.functions[index]);
  return session;
}

/// Infinite if anything is NaN.
static double relativeError(ArrayRef<double> actual, ArrayRef<double> expected,
                            double scale) {
  double largest = 0;
  for (auto [a, b] : llvm::zip_equal(actual, expected)) {
    double difference = std::abs(a - b);
    largest = std::max(largest, std::isnan(difference) ? INFINITY : difference);
  }
  return largest == 0 ? 0 : largest / scale;
}

static void compare(const LoadedModule &module, size_t index, const Case &data,
                    bool useMaps, Deviation &worst) {
  const nek_operator &op = module.descriptor.operators[index];
  Session session = openSession(module, data.sample, useMaps);
  std::vector<double> x, expected = data.expected.y;
  for (int input : module.abi.program.operators[index].inputs)
    llvm::append_range(x, data.sample.functions[input]);
  Session::Sizes sizes = session.sizes(op);
  if (sizes.input != std::ssize(x) || sizes.output != std::ssize(expected)) {
    worst = {INFINITY, "nek_operator_size"};
    return;
  }

  const double scale = *llvm::max_element(data.expected.magnitudes);
  std::vector<double> y(expected.size(), NAN);
  auto record = [&](const std::string &call) {
    double error = relativeError(y, expected, scale);
    if (error > worst.error)
      worst = {error, call + (useMaps ? " through a map" : "")};
  };
  session.apply(op, x.data(), y.data());
  record("nek_apply");

  // Padding has no magnitude, and so starts as the zero that it must end as.
  Random random;
  for (auto [entry, sum, magnitude] :
       llvm::zip_equal(y, expected, data.expected.magnitudes)) {
    entry = magnitude * random.uniform();
    sum += entry;
  }
  session.applyAdd(op, x.data(), y.data());
  record("nek_apply_add");
}

/// Prints the verdict, and returns whether it is good.
static bool checkOperator(const LoadedModule &module, DenseEvaluator &dense,
                          size_t index, llvm::raw_ostream &out) {
  const Program &program = module.abi.program;
  Deviation worst;
  for (bool useMaps : {false, true}) {
    std::optional<Case> data =
        findCase(dense, program, program.operators[index], useMaps);
    if (!data) {
      out << "FAILED  the form is not finite on any of the data tried\n";
      return false;
    }
    compare(module, index, *data, useMaps, worst);
  }
  if (worst.error <= kTolerance)
    out << formatv("ok      error {0:e1}\n", worst.error);
  else
    out << formatv("FAILED  error {0:e1} in {1}\n", worst.error, worst.where);
  return worst.error <= kTolerance;
}

Error check(const CompileOptions &options, llvm::raw_ostream &out,
            llvm::raw_ostream &diagnostics) {
  auto checkAll = [&](const LoadedModule &module) -> Error {
    const Program &program = module.abi.program;
    size_t column = 0;
    for (const Operator &op : program.operators)
      column = std::max(column, op.name.size() + 2);

    DenseEvaluator dense(program);
    int failures = 0;
    for (auto [index, op] : llvm::enumerate(program.operators)) {
      std::string verdict;
      llvm::raw_string_ostream line(verdict);
      failures += checkOperator(module, dense, index, line) ? 0 : 1;
      out << llvm::left_justify(op.name, column) << verdict;
      out.flush();
    }
    if (failures == 0)
      return Error::success();
    return llvm::createStringError(formatv("{0} of {1} operators failed",
                                           failures, program.operators.size()));
  };
  return withLoadedModule(options, diagnostics, checkAll);
}

} // namespace nekc::harness
