// `nekc check`: compiled kernels against a dense evaluation.

#include "check/Check.h"

#include "harness/Jit.h"
#include "harness/Session.h"
#include "oracle/Sampling.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <numeric>

using llvm::ArrayRef;
using llvm::Error;
using llvm::formatv;

namespace nekc::harness {

/// Relative to the largest magnitude of the dense result.
static constexpr double kDoubleTolerance = 1e-11, kSingleTolerance = 2e-5;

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

/// Of any kernel; and at least AVX-512's, so that most CPUs see the same data.
static int widestBatch(const Abi &abi, Target target) {
  int widest = 8;
  for (const nir::KernelInfo &kernel : abi.kernels(target))
    widest = std::max(widest, kernel.width);
  return widest;
}

/// Takes some of a diagonal's entries from its operator, as e_i . A(e_i). Where
/// maps let neighbours' terms reach the diagonal only those are known, and the
/// others become NaN.
static void probeDiagonal(DenseEvaluator &dense, const Program &program,
                          const Operator &op, bool useMaps, Case &data) {
  constexpr size_t kProbes = 12, kCoupledProbes = 48;
  const Operator &action = program.operators[op.action];
  const bool isCoupled =
      useMaps && action.parts.front().stage != Operator::Part::Stage::Output;

  Sample unit = data.sample;
  std::vector<double *> x;
  for (int input : action.inputs)
    for (double &value : unit.functions[input])
      *x.emplace_back(&value) = 0;
  std::vector<size_t> entries(x.size());
  std::iota(entries.begin(), entries.end(), 0);
  Random().shuffle(entries);
  entries.resize(std::min(x.size(), isCoupled ? kCoupledProbes : kProbes));

  if (isCoupled)
    llvm::fill(data.expected.y, NAN);
  for (size_t entry : entries) {
    *x[entry] = 1;
    const DenseResult column = dense.apply(action, unit);
    *x[entry] = 0;
    data.expected.y[entry] = column.y[entry];
    data.expected.magnitudes[entry] += column.magnitudes[entry];
  }
}

/// Tries the roughest data first, then what sqrt(u), log(det(I + grad(u))),
/// acosh(u) and their like can take.
static std::optional<Case> findCase(DenseEvaluator &dense,
                                    const Program &program, const Operator &op,
                                    int width, bool useMaps) {
  for (double spread : {1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5}) {
    for (double mean : {0.0, 0.5, 2.0}) {
      Sample sample = drawSample(program, op, width, useMaps, {mean, spread});
      DenseResult expected = dense.apply(op, sample);
      if (!std::isfinite(llvm::sum_of(expected.magnitudes)))
        continue;
      Case data = {std::move(sample), std::move(expected)};
      if (op.kind == Operator::Kind::Diagonal)
        probeDiagonal(dense, program, op, useMaps, data);
      return data;
    }
  }
  return std::nullopt;
}

static Session openSession(const LoadedModule &module, Target target,
                           size_t index, const Sample &sample, bool useMaps) {
  const Program &program = module.abi.program;
  Domain domain = {.meshes = sample.meshes, .maps = {}, .tags = sample.tags};
  for (auto [space, numbering] : llvm::enumerate(sample.numberings))
    if (useMaps && takesMap(program, program.operators[index], space))
      domain.maps.emplace(space, numbering);

  Session session(module.descriptor, deviceName(target), domain);
  for (int64_t param = 0; param < module.descriptor.n_params; ++param)
    session.setParam(param, sample.params[param]);
  for (int64_t field = 0; field < module.descriptor.n_functions; ++field)
    if (module.descriptor.functions[field].role == NEK_FIELD)
      session.setField(field, sample.functions[field]);
  return session;
}

/// Infinite if anything in `actual` is NaN. A NaN in `expected` is not known.
static double relativeError(ArrayRef<double> actual, ArrayRef<double> expected,
                            double scale) {
  double largest = 0;
  for (auto [a, b] : llvm::zip_equal(actual, expected)) {
    double difference = std::abs(a - (std::isnan(b) ? a : b));
    largest = std::max(largest, std::isnan(difference) ? INFINITY : difference);
  }
  return largest == 0 ? 0 : largest / scale;
}

static void compare(const LoadedModule &module, Target target, size_t index,
                    const Case &data, bool useMaps, Deviation &worst) {
  const nek_operator &op = module.descriptor.operators[index];
  Session session = openSession(module, target, index, data.sample, useMaps);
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
  const Session::Vector input = session.allocate(sizes.input),
                        output = session.allocate(sizes.output);
  auto record = [&](const std::string &call) {
    double error = relativeError(session.read(output), expected, scale);
    if (error > worst.error)
      worst = {error, call + (useMaps ? " through a map" : "")};
  };
  session.write(input, x);
  session.write(output, y);
  session.apply(op, input, output);
  record("nek_apply");

  // Padding has no magnitude, and so starts as the zero that it must end as.
  Random random;
  for (auto [entry, sum, magnitude] :
       llvm::zip_equal(y, expected, data.expected.magnitudes)) {
    entry = magnitude * random.uniform();
    sum += entry;
  }
  session.write(output, y);
  session.applyAdd(op, input, output);
  record("nek_apply_add");
}

/// Prints the verdict, and returns whether it is good.
static bool checkOperator(const LoadedModule &module, Target target,
                          DenseEvaluator &dense, size_t index,
                          llvm::raw_ostream &out) {
  const Program &program = module.abi.program;
  Deviation worst;
  for (bool useMaps : {false, true}) {
    std::optional<Case> data =
        findCase(dense, program, program.operators[index],
                 widestBatch(module.abi, target), useMaps);
    if (!data) {
      out << "FAILED  the form is not finite on any of the data tried\n";
      return false;
    }
    compare(module, target, index, *data, useMaps, worst);
  }
  const bool isGood =
      worst.error <=
      (module.abi.singlePrecision ? kSingleTolerance : kDoubleTolerance);
  if (isGood)
    out << formatv("ok      error {0:e1}\n", worst.error);
  else
    out << formatv("FAILED  error {0:e1} in {1}\n", worst.error, worst.where);
  return isGood;
}

Error checkNumbers(const LoadedModule &module, Target target, size_t index) {
  DenseEvaluator dense(module.abi.program);
  std::string verdict;
  llvm::raw_string_ostream line(verdict);
  if (checkOperator(module, target, dense, index, line))
    return Error::success();
  return llvm::createStringError("its check " +
                                 llvm::StringRef(verdict).rtrim());
}

Error check(const CompileOptions &options, llvm::raw_ostream &out,
            llvm::raw_ostream &diagnostics) {
  auto checkAll = [&](const LoadedModule &module) -> Error {
    const Program &program = module.abi.program;
    const std::vector<size_t> operators = module.abi.visibleOperators();
    size_t column = 0;
    for (size_t index : operators)
      column = std::max(column, program.operators[index].name.size() + 2);

    DenseEvaluator dense(program);
    int failures = 0;
    for (size_t index : operators) {
      bool isGood = true;
      for (Target target : module.abi.targets) {
        std::string verdict;
        llvm::raw_string_ostream line(verdict);
        isGood &= checkOperator(module, target, dense, index, line);
        out << llvm::left_justify(program.operators[index].name, column);
        if (module.abi.targets.size() > 1)
          out << formatv("{0,-6}", deviceName(target));
        (out << verdict).flush();
      }
      failures += isGood ? 0 : 1;
    }
    if (failures == 0)
      return Error::success();
    return llvm::createStringError(
        formatv("{0} of {1} operators failed", failures, operators.size()));
  };
  return withLoadedModule(options, diagnostics, checkAll);
}

} // namespace nekc::harness
