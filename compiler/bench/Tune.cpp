// `nekc tune`: times the alternatives, and records the fastest.
//
// The search is plain enumeration: every combination of the knobs' values that
// gives different code is checked and run.

#include "bench/Tune.h"

#include "check/Check.h"
#include "harness/Jit.h"
#include "support/Errors.h"
#include "support/OutputFiles.h"
#include "tuning/TuningKey.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <cmath>
#include <deque>

using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;
using llvm::StringRef;

namespace nekc::harness {

/// The fastest few meet the default again, in turns, since a machine drifts.
static constexpr size_t kFinalists = 3;
static constexpr int kFinalRounds = 3;
/// Less than this is noise, and not worth leaving the cost model for.
static constexpr double kLeastGain = 1.03;

namespace {

struct Candidate {
  Choices choices;
  Compilation compiled;
  /// Infinite for one that is not to be used.
  double seconds = INFINITY;
};

/// The search for one operator on one block, with one processor.
class Search {
public:
  /// `options` select the operator and the target.
  Search(CompileOptions options, const BenchOptions &bench, int block,
         const TuningKey &key, llvm::raw_ostream &progress)
      : options(std::move(options)), bench(bench), block(block), key(key),
        target(this->options.forCpu ? Target::Cpu : Target::Cuda),
        progress(progress) {}

  /// Fails only where the default does.
  Error run();

  const Candidate &original() const { return candidates.front(); }
  const Candidate &best() const { return *winner; }

private:
  Expected<Compilation> compileWith(const Choices &choices);
  Error measure(Candidate &candidate, bool checksNumbers);
  void show(const Choices &choices, const std::string &verdict);
  std::vector<std::string> alternatives(const Knob &knob,
                                        const Candidate &base) const;
  void attempt(const Choices &choices);
  Error runFinal();

  CompileOptions options;
  const BenchOptions &bench;
  int block;
  const TuningKey &key;
  Target target;
  llvm::raw_ostream &progress;
  /// Each has its own code. The first is the default.
  std::deque<Candidate> candidates;
  const Candidate *winner = nullptr;
};

} // namespace

static std::string formatTime(double seconds) {
  return formatv("{0:f4} ms", seconds * 1e3);
}

Expected<Compilation> Search::compileWith(const Choices &choices) {
  options.trials[{key.op, key.block}] = choices;
  // Errors in the source have been ruled out, and the others are expected.
  return compileProgram(options, llvm::nulls());
}

Error Search::measure(Candidate &candidate, bool checksNumbers) {
  auto use = [&](const LoadedModule &module) -> Error {
    const size_t index = module.abi.visibleOperators().front();
    if (checksNumbers)
      if (Error error = checkNumbers(module, target, index))
        return error;
    Expected<double> seconds = timeApply(module, target, index, bench);
    if (seconds)
      candidate.seconds = std::min(candidate.seconds, *seconds);
    return seconds.takeError();
  };
  return withLoadedModule(candidate.compiled, use);
}

void Search::show(const Choices &choices, const std::string &verdict) {
  progress << formatv("  {0,-56} {1}\n", describe(choices), verdict);
}

std::vector<std::string> Search::alternatives(const Knob &knob,
                                              const Candidate &base) const {
  if (!knob.appliesTo(target) || options.choices.contains(knob.name))
    return {};
  if (!knob.isWidth)
    return knob.values;
  const Abi &abi = base.compiled.variants.front();
  const int width = abi.findKernel(target, nir::KernelRole::Apply, block,
                                   abi.visibleOperators().front())
                        ->width;
  std::vector<std::string> values;
  for (int other : {width / 2, 2 * width})
    if (knob.accepts(std::to_string(other)))
      values.push_back(std::to_string(other));
  return values;
}

void Search::attempt(const Choices &choices) {
  Expected<Compilation> compiled = compileWith(choices);
  if (!compiled) {
    llvm::consumeError(compiled.takeError());
    return show(choices, "not possible");
  }
  if (llvm::any_of(candidates, [&](const Candidate &known) {
        return known.compiled.output == compiled->output;
      }))
    return;
  Candidate &candidate =
      candidates.emplace_back(Candidate{choices, std::move(*compiled)});
  if (Error error = measure(candidate, /*checksNumbers=*/true))
    show(choices, "ruled out: " + llvm::toString(std::move(error)));
  else
    show(choices, formatTime(candidate.seconds));
}

Error Search::runFinal() {
  std::vector<Candidate *> finalists;
  for (Candidate &candidate : llvm::drop_begin(candidates))
    if (std::isfinite(candidate.seconds))
      finalists.push_back(&candidate);
  std::ranges::sort(finalists, {}, &Candidate::seconds);
  finalists.resize(std::min(finalists.size(), kFinalists));
  finalists.push_back(&candidates.front());

  for (int round = 0; round < kFinalRounds; ++round) {
    for (Candidate *finalist : finalists) {
      // The time that brought it here may have been luck.
      if (round == 0)
        finalist->seconds = INFINITY;
      if (Error error = measure(*finalist, /*checksNumbers=*/false))
        return error;
    }
  }
  winner = std::ranges::min(finalists, {}, &Candidate::seconds);
  if (original().seconds < kLeastGain * winner->seconds)
    winner = &original();
  return Error::success();
}

Error Search::run() {
  progress << formatv("{0} on {1}, for {2}:\n", key.op, key.block,
                      key.processor);
  Candidate &first = candidates.emplace_back();
  if (Error error = compileWith({}).moveInto(first.compiled))
    return error;
  if (Error error = measure(first, /*checksNumbers=*/true))
    return error;
  show({}, formatTime(first.seconds));

  for (const Knob &knob : knobs()) {
    for (size_t base : llvm::seq(candidates.size())) {
      for (const std::string &value : alternatives(knob, candidates[base])) {
        Choices choices = candidates[base].choices;
        choices[knob.name] = value;
        attempt(choices);
      }
    }
  }
  return runFinal();
}

namespace {

/// Goes through the operators, and saves each result as it comes.
struct Tuner {
  /// `options` are for one processor.
  Error tuneProcessor(const CompileOptions &options, StringRef processor);
  Error tuneOperator(CompileOptions options, const Operator &op,
                     StringRef processor);

  const Program &program;
  const BenchOptions &bench;
  std::string path;
  llvm::raw_ostream &out, &diagnostics;
  int successes = 0, failures = 0;
};

} // namespace

Error Tuner::tuneOperator(CompileOptions options, const Operator &op,
                          StringRef processor) {
  const Target target = options.forCpu ? Target::Cpu : Target::Cuda;
  options.source.only = {op.name};
  for (int block : blocksOf(op)) {
    const TuningKey key = makeTuningKey(program, op, block, target, processor,
                                        options.singlePrecision);
    const std::string subject =
        formatv("{0} on {1}, for {2}", key.op, key.block, key.processor);
    Search search(options, bench, block, key, diagnostics);
    if (Error error = search.run()) {
      diagnostics << formatv("nekc: error: cannot tune {0}: {1}\n", subject,
                             llvm::toString(std::move(error)));
      ++failures;
      return Error::success();
    }
    const Candidate &best = search.best();
    options.trials[{key.op, key.block}] = best.choices;

    const std::string note =
        formatv("{0} by default, {1} at best: {2:f2} times as fast",
                formatTime(search.original().seconds), formatTime(best.seconds),
                search.original().seconds / best.seconds);
    // The times hold only with the choices that flags made.
    TuningEntry entry = {key, best.choices, note};
    for (const auto &[name, value] : options.choices)
      if (findKnob(name)->appliesTo(target) && value != kAuto)
        entry.choices[name] = value;
    (out << formatv("{0}: {1}\n  {2}\n", subject, describe(entry.choices),
                    note))
        .flush();
    if (Error error = updateTuningFile(path, entry))
      return error;
    ++successes;
  }
  return Error::success();
}

Error Tuner::tuneProcessor(const CompileOptions &options, StringRef processor) {
  for (const Operator &op : program.operators)
    if (!op.hidden)
      if (Error error = tuneOperator(options, op, processor))
        return error;
  return Error::success();
}

static bool canRun(const Cpu &cpu) {
  const std::string features = llvm::join(cpu.features, ",");
  nek_module probe = {};
  probe.cpu_features = features.c_str();
  return cpu.isLikeHost() && !nek_missing_cpu_feature(&probe);
}

static Error tuneCpus(Tuner &tuner, CompileOptions options) {
  options.forCuda = false;
  const std::string names = options.cpu.value_or("native");
  for (StringRef name : llvm::split(names, ',')) {
    const Cpu cpu = llvm::cantFail(findCpu(name));
    options.cpu = name;
    if (!canRun(cpu))
      warn("this machine cannot run `" + name + "`, so that is not tuned",
           tuner.diagnostics);
    else if (Error error = tuner.tuneProcessor(options, cpu.name))
      return error;
  }
  return Error::success();
}

static Error tuneGpus(Tuner &tuner, CompileOptions options,
                      llvm::ArrayRef<Gpu> gpus) {
  options.forCpu = false;
  options.cpu.reset();
  return tuner.tuneProcessor(options, joinNames(gpus, ","));
}

Error tune(const CompileOptions &options, const BenchOptions &bench,
           const std::optional<std::string> &path, llvm::raw_ostream &out,
           llvm::raw_ostream &diagnostics) {
  if (!options.optimize || options.passPipeline || options.tuningPath)
    return createStringError(
        "`nekc tune` makes the choices itself, so it takes "
        "no -O0, --pass-pipeline or --tuning");
  if (Error error = validate(bench))
    return error;
  const std::string file = path.value_or(
      (llvm::sys::path::stem(options.source.path) + ".tuning.json").str());
  if (file.empty() || isStream(file))
    return createStringError("`nekc tune` adds to a file, which `" + file +
                             "` is not");
  Expected<Compilation> whole = compileProgram(options, diagnostics);
  if (!whole)
    return whole.takeError();
  // Before any time is spent on results that could not be saved.
  if (llvm::sys::fs::exists(file))
    if (Error error = readTuningFile(file).takeError())
      return error;

  const Abi &abi = whole->variants.front();
  Tuner tuner = {abi.program, bench, file, out, diagnostics};
  for (Target target : abi.targets)
    if (Error error = target == Target::Cpu
                          ? tuneCpus(tuner, options)
                          : tuneGpus(tuner, options, abi.gpus))
      return error;
  if (tuner.successes == 0)
    return createStringError("nothing was tuned");
  out << formatv("Saved in {0}; compile with --tuning to use it.\n", file);
  if (tuner.failures > 0)
    return createStringError("some operators were not tuned");
  return Error::success();
}

} // namespace nekc::harness
