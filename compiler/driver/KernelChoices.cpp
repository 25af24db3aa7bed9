// Settles each kernel's choices, between the flags and a tuning file.

#include "driver/KernelChoices.h"

#include "support/Errors.h"
#include "tuning/TuningKey.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using llvm::formatv;

namespace nekc {
namespace {

/// A tuning file, as one compilation reads it.
class Lookup {
public:
  explicit Lookup(const TuningEntries &entries) : entries(entries) {}

  /// The choices of the key's entry that this version can make.
  std::optional<Choices> find(const TuningKey &key, Target target);

  void printWarnings(const std::string &path, llvm::raw_ostream &diagnostics);

private:
  void noteStaleEntry(const TuningKey &key);

  const TuningEntries &entries;
  bool hasMatched = false;
  /// Each once, though several GPUs ask the same.
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      warnings;
};

} // namespace

static llvm::SmallVector<std::string> differences(const TuningKey &tuned,
                                                  const TuningKey &wanted) {
  llvm::SmallVector<std::string> found;
  for (const auto &[name, member] : kTuningKeyFields) {
    if (tuned.*member == wanted.*member)
      continue;
    if (member != &TuningKey::fingerprint)
      found.push_back(
          formatv("{0} `{1}`, not `{2}`", name, tuned.*member, wanted.*member));
    // Most other changes imply this one.
    else if (found.empty())
      found.emplace_back("another form or quadrature");
  }
  return found;
}

void Lookup::noteStaleEntry(const TuningKey &key) {
  auto distance = [&](const TuningEntry &entry) {
    return llvm::count_if(kTuningKeyFields, [&](const TuningKeyField &field) {
      return entry.key.*field.member != key.*field.member;
    });
  };
  const TuningEntry *nearest = nullptr;
  for (const TuningEntry &entry : entries)
    if (entry.key.op == key.op && entry.key.block == key.block &&
        (!nearest || distance(entry) < distance(*nearest)))
      nearest = &entry;
  if (nearest)
    warnings.insert(
        formatv("operator `{0}` on block `{1}` was tuned for {2}, "
                "so it keeps its defaults; run `nekc tune` again",
                key.op, key.block,
                llvm::join(differences(nearest->key, key), ", and for ")));
}

std::optional<Choices> Lookup::find(const TuningKey &key, Target target) {
  auto fit = [&](const TuningEntry &entry) { return match(entry.key, key); };
  auto entry =
      std::ranges::max_element(entries.rbegin(), entries.rend(), {}, fit);
  if (entry == entries.rend() || fit(*entry) == Match::None) {
    noteStaleEntry(key);
    return std::nullopt;
  }
  hasMatched = true;
  Choices usable;
  for (const auto &[name, value] : entry->choices) {
    const Knob *knob = findKnob(name);
    if (knob && knob->appliesTo(target) && knob->accepts(value))
      usable[name] = value;
    else
      warnings.insert(
          formatv("`{0}={1}`, for operator `{2}` on block `{3}`, is "
                  "no choice of this nekc for {4}, and is ignored",
                  name, value, key.op, key.block, key.target));
  }
  return usable;
}

void Lookup::printWarnings(const std::string &path,
                           llvm::raw_ostream &diagnostics) {
  if (!hasMatched && warnings.empty())
    warnings.insert("no entry is for any of these operators");
  for (const std::string &warning : warnings)
    warn(formatv("{0}: {1}", path, warning), diagnostics);
}

static KernelChoices combine(const CompileOptions &options, Target target,
                             std::optional<Choices> tuned) {
  KernelChoices kernel;
  for (const auto &[name, value] : options.choices)
    if (findKnob(name)->appliesTo(target))
      kernel.choices[name] = value;
  if (!tuned)
    return kernel;
  const bool isOverridden = std::erase_if(*tuned, [&](const auto &choice) {
                              return kernel.choices.contains(choice.first);
                            }) > 0;
  kernel.note =
      formatv("{0}, from {1}{2}", describe(*tuned),
              options.tuningPath.value_or("a trial"),
              isOverridden ? "; flags override its other choices" : "");
  kernel.choices.merge(*tuned);
  return kernel;
}

void assignChoices(const Program &program, const CompileOptions &options,
                   const TuningEntries *tuning,
                   llvm::MutableArrayRef<Variant> variants,
                   llvm::raw_ostream &diagnostics) {
  std::optional<Lookup> lookup;
  if (tuning)
    lookup.emplace(*tuning);
  for (Variant &variant : variants) {
    if (!variant.hasOperators)
      continue;
    const Target target = variant.pipeline.gpu ? Target::Cuda : Target::Cpu;
    for (auto [index, op] : llvm::enumerate(program.operators)) {
      for (int block : blocksOf(op)) {
        std::optional<Choices> tuned;
        if (auto trial =
                options.trials.find({op.name, program.blocks[block].name});
            trial != options.trials.end())
          tuned = trial->second;
        else if (lookup && !op.hidden)
          tuned = lookup->find(makeTuningKey(program, op, block, target,
                                             variant.processor,
                                             options.singlePrecision),
                               target);
        variant.choices[{index, block}] = combine(options, target, tuned);
      }
    }
  }
  if (lookup)
    lookup->printWarnings(options.tuningPath.value(), diagnostics);
}

} // namespace nekc
