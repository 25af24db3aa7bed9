// `nekc bench`: throughput on a CPU or GPU, against the roofline.

#include "bench/Bench.h"

#include "bench/Domains.h"
#include "bench/Roofline.h"
#include "bench/Timing.h"
#include "element/Face.h"
#include "harness/Jit.h"
#include "oracle/Adjacency.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <cmath>

using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;

namespace nekc::harness {

static constexpr double kMaxSeconds = 3600;
static constexpr int kMaxThreads = 1024;
/// The elements of a block under `--calls`.
static constexpr int64_t kSmallSizes[] = {1, 8, 64};

namespace {

/// Counts are of one application.
struct Result {
  std::string name;
  Target target = Target::Cpu;
  int threads = 1;
  int64_t elements = 0;
  int64_t dofs = 0;
  int64_t flops = 0;
  int64_t bytes = 0;
  Timing timing;
  Roofline roofline;

  double rate(int64_t count) const {
    return static_cast<double>(count) / timing.seconds;
  }
  double arithmeticShare() const {
    return roofline.flopsPerSecond > 0 ? rate(flops) / roofline.flopsPerSecond
                                       : 0;
  }
  double bandwidthShare() const {
    return roofline.bytesPerSecond > 0 ? rate(bytes) / roofline.bytesPerSecond
                                       : 0;
  }
  /// Of the lower ceiling.
  double share() const { return std::max(arithmeticShare(), bandwidthShare()); }
};

/// Adds up what an operator does on a domain.
class Counter {
public:
  Counter(const LoadedModule &module, size_t index, const Domain &domain,
          Result &result)
      : module(module), program(module.abi.program), index(index),
        op(program.operators[index]), domain(domain), result(result) {}

  void count();

private:
  /// A space's DoFs, with shared ones counted once for each element, or once.
  int64_t localDofs(int64_t space) const;
  int64_t uniqueDofs(int64_t space) const;

  /// What maps add to an element's bytes as its kernel counts them: shared DoFs
  /// move once, and the maps themselves are read.
  double bytesThroughMaps(const Operator::Part &part,
                          const nir::KernelInfo &kernel) const;

  const LoadedModule &module;
  const Program &program;
  size_t index;
  const Operator &op;
  const Domain &domain;
  Result &result;
};

} // namespace

int64_t Counter::localDofs(int64_t space) const {
  int64_t dofs = 0;
  for (auto [block, mesh] : llvm::enumerate(domain.meshes))
    dofs += mesh.elements * module.abi.localDofs(block, space);
  return dofs;
}

int64_t Counter::uniqueDofs(int64_t space) const {
  auto unique = result.timing.uniqueDofs.find(space);
  return unique == result.timing.uniqueDofs.end() ? localDofs(space)
                                                  : unique->second;
}

double Counter::bytesThroughMaps(const Operator::Part &part,
                                 const nir::KernelInfo &kernel) const {
  double values = 0;
  int64_t entries = 0;
  std::set<int> spaces;
  for (const nir::Slot &slot : kernel.slots) {
    if (slot.kind == nir::SlotKind::NeighbourTraces ||
        slot.kind == nir::SlotKind::FixedTraces) {
      const Rule &rule = program.exchanges[slot.index].rule;
      const size_t corners = faces(rule.shape)[rule.face.value()].size();
      entries +=
          pointCount(rule) *
          std::ssize(facesWith(program.blocks[part.block].shape, corners));
    }
    if (slot.kind > nir::SlotKind::Field ||
        (slot.kind == nir::SlotKind::Output &&
         op.kind == Operator::Kind::Matrix))
      continue;
    const Function &function = program.functions[slot.index];
    if (!part.selection && !domain.continuous.contains(function.space))
      continue;
    spaces.insert(function.space);
    if (!part.selection)
      values += function.components *
                module.abi.localDofs(part.block, function.space) *
                (static_cast<double>(uniqueDofs(function.space)) /
                     static_cast<double>(localDofs(function.space)) -
                 1);
  }
  for (int space : spaces)
    entries += module.abi.localDofs(part.block, space);
  return values * static_cast<double>(module.abi.valueBytes()) +
         static_cast<double>(entries * sizeof(int32_t));
}

void Counter::count() {
  const bool countsEntries =
      op.kind == Operator::Kind::Matrix && result.timing.nonzeros == 0;
  for (auto [block, mesh] : llvm::enumerate(domain.meshes)) {
    result.elements += mesh.elements;
    if (countsEntries)
      result.dofs += mesh.elements * module.abi.matrixEntries(block, op);
  }
  if (!countsEntries)
    for (int64_t function : countedFunctions(
             module.descriptor, module.descriptor.operators[index]))
      result.dofs += program.functions[function].components *
                     uniqueDofs(program.functions[function].space);

  std::optional<Adjacency> adjacency;
  for (auto [number, part] : llvm::enumerate(op.parts)) {
    if (part.stage == Operator::Part::Stage::FixedTraces)
      continue;
    int64_t elements = domain.meshes[part.block].elements;
    if (part.selection) {
      if (!adjacency)
        adjacency.emplace(program, domain.meshes);
      elements = std::ssize(adjacency->elementsOf(part, domain.tags));
    }
    const nir::KernelInfo &kernel = *module.abi.findKernelOfPart(
        result.target, nir::KernelRole::Apply, index, number);
    result.flops += elements * kernel.flops;
    result.bytes +=
        elements * kernel.bytes + std::llround(static_cast<double>(elements) *
                                               bytesThroughMaps(part, kernel));
  }
}

static Expected<Result> measure(const LoadedModule &module, Target target,
                                size_t index, const BenchOptions &options) {
  const nek_operator &op = module.descriptor.operators[index];
  if (options.csr && op.result != NEK_RESULT_MATRIX)
    return createStringError(formatv(
        "--csr needs `matrix` operators, and `{0}` is not one", op.name));
  Expected<Domain> domain = makeDomain(module, index, options);
  if (!domain)
    return domain.takeError();

  Result result;
  result.name = op.name;
  result.target = target;
  result.threads = target == Target::Cpu ? options.threads : 1;
  // Before the roofline, since libnek refuses a CPU that the host is not.
  const char *device = deviceName(target);
  result.timing = timeOperator(module.descriptor, device, op, *domain,
                               {options.seconds, result.threads, options.csr});
  Counter(module, index, *domain, result).count();
  if (!options.roofline || options.calls)
    return result;
  if (target == Target::Cuda) {
    result.roofline =
        measureGpuRoofline(module.descriptor, device, result.bytes);
    return result;
  }
  result.roofline = measureRoofline(module.cpu.width(), module.cpu.has("fma"),
                                    result.bytes, result.threads);
  if (module.abi.singlePrecision)
    result.roofline.flopsPerSecond *= 2;
  return result;
}

/// Null for what was not measured.
static llvm::json::Value ifKnown(double value) {
  return value > 0 ? llvm::json::Value(value) : nullptr;
}

static const char *precision(const LoadedModule &module) {
  return module.abi.singlePrecision ? "f32" : "f64";
}

static void printJson(const LoadedModule &module,
                      llvm::ArrayRef<Result> results, llvm::raw_ostream &out) {
  llvm::json::Array array;
  for (const Result &result : results)
    array.push_back(llvm::json::Object{
        {"operator", result.name},
        {"target", deviceName(result.target)},
        {"precision", precision(module)},
        {"cpu", module.cpu.name},
        {"threads", result.threads},
        {"flops", result.flops},
        {"bytes", result.bytes},
        {"elements", result.elements},
        {"dofs", result.dofs},
        {"seconds", result.timing.seconds},
        {"mdofs_per_second", result.rate(result.dofs) / 1e6},
        {"elements_per_second", result.rate(result.elements)},
        {"gflops_per_second", result.rate(result.flops) / 1e9},
        {"gbytes_per_second", result.rate(result.bytes) / 1e9},
        {"peak_gflops_per_second",
         ifKnown(result.roofline.flopsPerSecond / 1e9)},
        {"peak_gbytes_per_second",
         ifKnown(result.roofline.bytesPerSecond / 1e9)},
        {"roofline_share", ifKnown(result.share())},
        {"map_seconds", result.timing.mapSeconds},
        {"setup_seconds", result.timing.setupSeconds},
        {"compile_seconds", module.compileSeconds}});
  out << formatv("{0:2}\n", llvm::json::Value(std::move(array)));
}

static void printRates(const Result &result, llvm::raw_ostream &out) {
  out << formatv(
      "{0,11}{1,9:f1}{2,9:f1}{3,8:f1}{4,11:f1}", result.dofs,
      result.rate(result.dofs) / 1e6, result.rate(result.flops) / 1e9,
      result.rate(result.bytes) / 1e9, result.timing.setupSeconds * 1e3);
  if (result.arithmeticShare() > result.bandwidthShare())
    out << formatv("{0,6:p0} of {1:f1} GFLOP/s", result.share(),
                   result.roofline.flopsPerSecond / 1e9);
  else if (result.share() > 0)
    out << formatv("{0,6:p0} of {1:f1} GB/s", result.share(),
                   result.roofline.bytesPerSecond / 1e9);
}

static void printCall(const Result &result, llvm::raw_ostream &out) {
  out << formatv("{0,11}{1,11}{2,11:f0}{3,12:f1}", result.elements, result.dofs,
                 result.timing.seconds * 1e9,
                 1e9 / result.rate(result.elements));
}

static void printTable(const LoadedModule &module, Target target,
                       const BenchOptions &options,
                       llvm::ArrayRef<Result> results, llvm::raw_ostream &out) {
  llvm::StringRef heading = "operator";
  size_t column = heading.size();
  for (const Result &result : results)
    column = std::max(column, result.name.size());

  if (target == Target::Cpu)
    out << formatv("{0} {1} on {2}, {3} doubles a vector", options.threads,
                   options.threads == 1 ? "thread" : "threads", module.cpu.name,
                   module.cpu.width());
  else
    out << "CUDA device 0";
  out << formatv(", in {0}. Compiled in {1:f2} s.\n\n", precision(module),
                 module.compileSeconds);
  out << llvm::left_justify(heading, column)
      << (options.calls
              ? "   elements       DoFs    ns/call  ns/element\n"
              : "       DoFs   MDoF/s  GFLOP/s    GB/s  set-up/ms  roofline\n");
  for (const Result &result : results) {
    out << llvm::left_justify(result.name, column);
    (options.calls ? printCall : printRates)(result, out);
    out << "\n";
  }
}

Expected<double> timeApply(const LoadedModule &module, Target target,
                           size_t index, const BenchOptions &bench) {
  BenchOptions options = bench;
  options.roofline = false;
  Expected<Result> result = measure(module, target, index, options);
  if (!result)
    return result.takeError();
  return result->timing.seconds;
}

Error validate(const BenchOptions &bench) {
  if (!(bench.dofs >= 1 && bench.dofs <= kMaxDofs))
    return createStringError("--dofs must be from 1 to %.0f", kMaxDofs);
  if (bench.elements && *bench.elements < 1)
    return createStringError("--elements must be at least 1");
  if (bench.threads < 1 || bench.threads > kMaxThreads)
    return createStringError("--threads must be from 1 to %d", kMaxThreads);
  if (!(bench.seconds >= 0 && bench.seconds <= kMaxSeconds))
    return createStringError("--seconds must be from 0 to %.0f", kMaxSeconds);
  return Error::success();
}

Error bench(const CompileOptions &options, const BenchOptions &bench,
            llvm::raw_ostream &out, llvm::raw_ostream &diagnostics) {
  if (Error error = validate(bench))
    return error;
  std::vector<BenchOptions> sizes = {bench};
  if (bench.calls) {
    sizes.clear();
    for (int64_t elements : kSmallSizes)
      sizes.emplace_back(bench).elements = elements;
  }
  auto runAll = [&](const LoadedModule &module) -> Error {
    std::vector<Result> results;
    for (Target target : module.abi.targets) {
      const size_t first = results.size();
      for (size_t index : module.abi.visibleOperators())
        for (const BenchOptions &size : sizes)
          if (Error error = measure(module, target, index, size)
                                .moveInto(results.emplace_back()))
            return error;
      if (!bench.json)
        printTable(module, target, bench,
                   llvm::ArrayRef(results).drop_front(first),
                   out << (first > 0 ? "\n" : ""));
    }
    if (bench.json)
      printJson(module, results, out);
    return Error::success();
  };
  return withLoadedModule(options, diagnostics, runAll);
}

} // namespace nekc::harness
