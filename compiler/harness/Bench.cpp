// `nekc bench`: throughput on one core or GPU, against the roofline.

#include "harness/Bench.h"

#include "harness/Jit.h"
#include "harness/Roofline.h"
#include "harness/Sampling.h"
#include "harness/Timing.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <cmath>

using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;

namespace nekc::harness {

/// Maps have 32-bit entries, and a grid may come out larger than was asked.
static constexpr double kMaxDofs = 1e9;
static constexpr double kMaxSeconds = 3600;

namespace {

/// Counts are of one application.
struct Result {
  std::string name;
  Target target = Target::Cpu;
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
    return rate(bytes) / roofline.bytesPerSecond;
  }
  /// Of the lower ceiling.
  double share() const { return std::max(arithmeticShare(), bandwidthShare()); }
};

/// The benchmark of one operator.
class Benchmark {
public:
  Benchmark(const LoadedModule &module, Target target, size_t index,
            const BenchOptions &options)
      : module(module), program(module.abi.program), target(target),
        index(index), op(module.descriptor.operators[index]), options(options),
        counted(countedFunctions(module.descriptor, op)) {}

  Expected<Result> run(bool withRoofline = true);

private:
  bool isMatrix() const { return op.result == NEK_RESULT_MATRIX; }
  /// The values that count, for one element of each of the operator's blocks.
  double valuesPerElement() const;
  /// On each block, if no DoF is shared.
  int64_t looseCount() const;

  void makeLooseElements();
  /// The grid's boxes in each direction, for maps on these spaces.
  int64_t gridSide(const std::set<int> &spaces) const;
  Error makeGrid();

  /// A space's DoFs, with shared ones counted once for each element, or once.
  int64_t localDofs(int64_t space) const;
  int64_t uniqueDofs(int64_t space) const;

  /// What maps add to the bytes that the kernels count: shared DoFs move once,
  /// and the maps themselves are read.
  int64_t bytesThroughMaps(const nir::KernelInfo &kernel) const;

  const LoadedModule &module;
  const Program &program;
  Target target;
  size_t index;
  const nek_operator &op;
  const BenchOptions &options;
  std::vector<int64_t> counted;
  Random random;
  Domain domain;
};

} // namespace

double Benchmark::valuesPerElement() const {
  const Operator &described = program.operators[index];
  const std::vector<int> functions(counted.begin(), counted.end());
  int64_t values = 0;
  for (const Operator::Part &part : described.parts)
    values += isMatrix() ? module.abi.matrixEntries(part.block, described)
                         : module.abi.localSize(part.block, functions);
  return static_cast<double>(values);
}

int64_t Benchmark::looseCount() const {
  return options.elements.value_or(
      std::max(1L, std::lround(options.dofs / valuesPerElement())));
}

void Benchmark::makeLooseElements() {
  domain.meshes.resize(program.blocks.size());
  for (const Operator::Part &part : program.operators[index].parts) {
    const Block &block = program.blocks[part.block];
    domain.meshes[part.block] =
        looseElements(block.geometry, block.affine, looseCount(), random);
  }
  for (int64_t function : usedFunctions(op)) {
    const int space = program.functions[function].space;
    domain.unities[space] = functionOne(program, domain.meshes, space);
  }
}

int64_t Benchmark::gridSide(const std::set<int> &spaces) const {
  const Block &block = program.blocks.front();
  const Grid box(block.shape, 1);
  auto side = [&](double count) { return std::pow(count, 1.0 / program.dim); };
  if (options.elements || isMatrix())
    return std::lround(
        side(static_cast<double>(looseCount()) / box.cellsPerBox()));

  // A scalar function of degree p has (n p + 1)^dim DoFs on n^dim boxes.
  double components = 0, perBox = 0;
  for (int64_t function : counted) {
    const Function &described = program.functions[function];
    if (!spaces.contains(described.space))
      continue;
    components += described.components;
    perBox +=
        described.components * box.dofsPerBox(*block.elements[described.space]);
  }
  return std::lround((side(options.dofs / components) - 1) /
                     side(perBox / components));
}

Error Benchmark::makeGrid() {
  if (program.blocks.size() != 1)
    return createStringError("--mapped needs a file with one block");
  const Block &block = program.blocks.front();
  if (block.shape == Shape::Pyr)
    return createStringError("--mapped has no grid of pyramids");

  std::set<int> spaces;
  for (int64_t function : usedFunctions(op)) {
    const int space = program.functions[function].space;
    if (space <= kPointsSpace)
      continue;
    if (block.elements[space]->family != Family::Lagrange)
      return createStringError(
          formatv("--mapped numbers only `lagrange` spaces, and operator `{0}` "
                  "uses `{1}`",
                  op.name, program.spaces[space]));
    spaces.insert(space);
  }
  if (spaces.empty())
    return createStringError(formatv(
        "--mapped needs a `lagrange` space, and operator `{0}` has none",
        op.name));

  Grid grid(block.shape, std::max<int64_t>(1, gridSide(spaces)));
  domain.meshes = {grid.mesh(block.geometry, block.affine, random)};
  for (int space : spaces)
    domain.maps[space] = grid.number(*block.elements[space]);
  return Error::success();
}

int64_t Benchmark::localDofs(int64_t space) const {
  int64_t dofs = 0;
  for (auto [block, mesh] : llvm::enumerate(domain.meshes))
    dofs += mesh.elements * module.abi.localDofs(block, space);
  return dofs;
}

int64_t Benchmark::uniqueDofs(int64_t space) const {
  auto map = domain.maps.find(space);
  return map == domain.maps.end() ? localDofs(space) : map->second.size;
}

int64_t Benchmark::bytesThroughMaps(const nir::KernelInfo &kernel) const {
  int64_t values = 0;
  std::set<int> spaces;
  for (const nir::Slot &slot : kernel.slots) {
    if (slot.kind > nir::SlotKind::Field ||
        (slot.kind == nir::SlotKind::Output && isMatrix()))
      continue;
    const Function &function = program.functions[slot.index];
    values += function.components *
              (uniqueDofs(function.space) - localDofs(function.space));
    if (domain.maps.contains(function.space))
      spaces.insert(function.space);
  }
  int64_t bytes = values * module.abi.valueBytes();
  for (int space : spaces)
    bytes += localDofs(space) * int64_t{sizeof(int32_t)};
  return bytes;
}

Expected<Result> Benchmark::run(bool withRoofline) {
  if (static_cast<double>(options.elements.value_or(0)) * valuesPerElement() >
      kMaxDofs)
    return createStringError(
        formatv("--elements gives operator `{0}` more than {1:f0} values",
                op.name, kMaxDofs));
  if (!options.mapped)
    makeLooseElements();
  else if (Error error = makeGrid())
    return error;

  Result result;
  result.name = op.name;
  result.target = target;
  if (!isMatrix())
    for (int64_t function : counted)
      result.dofs += program.functions[function].components *
                     uniqueDofs(program.functions[function].space);
  for (auto [number, part] : llvm::enumerate(program.operators[index].parts)) {
    const nir::KernelInfo &kernel = *module.abi.findKernelOfPart(
        target, nir::KernelRole::Apply, index, number);
    const int64_t elements = domain.meshes[part.block].elements;
    result.elements += elements;
    if (isMatrix())
      result.dofs += elements * module.abi.matrixEntries(
                                    part.block, program.operators[index]);
    result.flops += elements * kernel.flops;
    result.bytes += elements * kernel.bytes + bytesThroughMaps(kernel);
  }
  // In this order, since libnek refuses a CPU that the host is not.
  const char *device = deviceName(target);
  result.timing =
      timeOperator(module.descriptor, device, op, domain, options.seconds);
  if (!withRoofline)
    return result;
  if (target == Target::Cuda) {
    result.roofline =
        measureGpuRoofline(module.descriptor, device, result.bytes);
    return result;
  }
  result.roofline =
      measureRoofline(module.cpu.width(), module.cpu.has("fma"), result.bytes);
  if (module.abi.singlePrecision)
    result.roofline.flopsPerSecond *= 2;
  return result;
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
        {"elements", result.elements},
        {"dofs", result.dofs},
        {"seconds", result.timing.seconds},
        {"mdofs_per_second", result.rate(result.dofs) / 1e6},
        {"elements_per_second", result.rate(result.elements)},
        {"gflops_per_second", result.rate(result.flops) / 1e9},
        {"gbytes_per_second", result.rate(result.bytes) / 1e9},
        {"peak_gflops_per_second",
         result.target == Target::Cpu
             ? llvm::json::Value(result.roofline.flopsPerSecond / 1e9)
             : nullptr},
        {"peak_gbytes_per_second", result.roofline.bytesPerSecond / 1e9},
        {"roofline_share", result.share()},
        {"setup_seconds", result.timing.setupSeconds},
        {"compile_seconds", module.compileSeconds}});
  out << formatv("{0:2}\n", llvm::json::Value(std::move(array)));
}

static void printTable(const LoadedModule &module, Target target,
                       llvm::ArrayRef<Result> results, llvm::raw_ostream &out) {
  llvm::StringRef heading = "operator";
  size_t column = heading.size();
  for (const Result &result : results)
    column = std::max(column, result.name.size());

  if (target == Target::Cpu)
    out << formatv("One {0} core, {1} doubles a vector", module.cpu.name,
                   module.cpu.width());
  else
    out << "CUDA device 0";
  out << formatv(", in {0}. Compiled in {1:f2} s.\n\n", precision(module),
                 module.compileSeconds);
  out << llvm::left_justify(heading, column)
      << "       DoFs   MDoF/s  GFLOP/s    GB/s  set-up/ms  roofline\n";
  for (const Result &result : results) {
    out << llvm::left_justify(result.name, column)
        << formatv("{0,11}{1,9:f1}{2,9:f1}{3,8:f1}{4,11:f1}{5,6:p0} of ",
                   result.dofs, result.rate(result.dofs) / 1e6,
                   result.rate(result.flops) / 1e9,
                   result.rate(result.bytes) / 1e9,
                   result.timing.setupSeconds * 1e3, result.share());
    if (result.arithmeticShare() > result.bandwidthShare())
      out << formatv("{0:f1} GFLOP/s\n", result.roofline.flopsPerSecond / 1e9);
    else
      out << formatv("{0:f1} GB/s\n", result.roofline.bytesPerSecond / 1e9);
  }
}

Expected<double> timeApply(const LoadedModule &module, Target target,
                           size_t index, const BenchOptions &bench) {
  Expected<Result> result =
      Benchmark(module, target, index, bench).run(/*withRoofline=*/false);
  if (!result)
    return result.takeError();
  return result->timing.seconds;
}

Error validate(const BenchOptions &bench) {
  if (!(bench.dofs >= 1 && bench.dofs <= kMaxDofs))
    return createStringError("--dofs must be from 1 to %.0f", kMaxDofs);
  if (bench.elements && *bench.elements < 1)
    return createStringError("--elements must be at least 1");
  if (!(bench.seconds >= 0 && bench.seconds <= kMaxSeconds))
    return createStringError("--seconds must be from 0 to %.0f", kMaxSeconds);
  return Error::success();
}

Error bench(const CompileOptions &options, const BenchOptions &bench,
            llvm::raw_ostream &out, llvm::raw_ostream &diagnostics) {
  if (Error error = validate(bench))
    return error;
  auto runAll = [&](const LoadedModule &module) -> Error {
    const std::vector<size_t> operators = module.abi.visibleOperators();
    const size_t count = operators.size();
    std::vector<Result> results;
    for (Target target : module.abi.targets) {
      for (size_t index : operators)
        if (Error error = Benchmark(module, target, index, bench)
                              .run()
                              .moveInto(results.emplace_back()))
          return error;
      if (!bench.json)
        printTable(module, target, llvm::ArrayRef(results).take_back(count),
                   out << (results.size() > count ? "\n" : ""));
    }
    if (bench.json)
      printJson(module, results, out);
    return Error::success();
  };
  return withLoadedModule(options, diagnostics, runAll);
}

} // namespace nekc::harness
