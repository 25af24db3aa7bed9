// `nekc explain`: what the compiler chose for each kernel, and what it costs.

#include "driver/Explain.h"

#include "driver/Compile.h"
#include "program/Spelling.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using llvm::formatv;
using llvm::StringRef;

namespace nekc {

using nir::KernelInfo;
using nir::KernelRole;

/// Wraps the text into a column to the right of the topic.
static void printRow(llvm::raw_ostream &out, StringRef topic,
                     const std::string &text) {
  constexpr size_t kTopicWidth = 11, kTextWidth = 66;
  out << "  " << llvm::left_justify(topic, kTopicWidth);
  size_t used = 0;
  for (StringRef word : llvm::split(text, ' ')) {
    if (used > 0 && used + word.size() > kTextWidth) {
      (out << "\n").indent(2 + kTopicWidth);
      used = 0;
    }
    out << " " << word;
    used += 1 + word.size();
  }
  out << "\n";
}

/// A hidden operator's own name means nothing to the user.
static std::string nameOfOperator(const Program &program, int index) {
  if (!program.operators[index].hidden)
    return program.operators[index].name;
  return "the operator behind the diagonal " +
         std::ranges::find(program.operators, index, &Operator::action)->name;
}

static std::string purpose(const Program &program, const KernelInfo &kernel) {
  switch (kernel.role) {
  case KernelRole::Apply:
    return "applies " + nameOfOperator(program, kernel.subject);
  case KernelRole::Setup:
    return "sets up " + nameOfOperator(program, kernel.subject);
  case KernelRole::Jacobian:
    return "checks the geometry";
  case KernelRole::Nodes:
    return "places the nodes of " + program.spaces[kernel.subject];
  }
  llvm_unreachable("unknown role");
}

static void printRules(llvm::raw_ostream &out, const Operator::Part &part) {
  if (part.integrals.empty())
    printRow(out, "rule", "none: the form is zero");
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      rules;
  for (const Integral &integral : part.integrals)
    rules.insert(describe(integral.rule) +
                 (integral.isCapped ? "; capped, so it is not exact: the "
                                      "integrand's degree needs more points"
                                    : ""));
  for (const std::string &rule : rules)
    printRow(out, "rule", rule);
}

static void printCpuUse(llvm::raw_ostream &out, const Compilation &compiled,
                        const KernelInfo &kernel) {
  printRow(out, "scratch", formatv("{0} bytes", kernel.scratchBytes));
  RegisterUse use = compiled.registers.lookup(kernel.symbol);
  printRow(out, "registers",
           formatv("{0} vector; {1} spills, {2} reloads, {3} bytes of stack",
                   use.vectorRegisters, use.spills, use.reloads,
                   use.stackBytes));
}

static void printGpuUse(llvm::raw_ostream &out, const Abi &abi,
                        const KernelInfo &kernel) {
  printRow(out, "threads", formatv("{0} a block", kernel.threads));
  printRow(out, "shared", formatv("{0} bytes a block", kernel.sharedBytes));
  printRow(out, "scratch", formatv("{0} bytes a block", kernel.scratchBytes));
  for (const auto &[number, byKernel] : abi.gpuImage.registers) {
    // Left out, not zero, if ptxas has changed the wording of its report.
    auto use = byKernel.find(kernel.symbol);
    if (use != byKernel.end())
      printRow(
          out, Gpu{number}.name(),
          formatv(
              "{0} registers; {1} bytes spilled, {2} reloaded, {3} of stack",
              use->second.registers, use->second.spillBytes,
              use->second.reloadBytes, use->second.stackBytes));
  }
}

static void printKernel(llvm::raw_ostream &out, const Compilation &compiled,
                        const Abi &abi, Target target,
                        const KernelInfo &kernel) {
  const Block &block = abi.program.blocks[kernel.block];
  out << formatv("\n{0}: {1} on {2} ({3}{4})\n", kernel.symbol,
                 purpose(abi.program, kernel), block.name,
                 block.affine ? "affine " : "", name(block.shape));

  llvm::SmallVector<std::string> arguments;
  for (const nir::Slot &slot : kernel.slots)
    arguments.push_back(abi.slotName(slot));
  if (belongsToOperator(kernel)) {
    printRow(out, "arguments", llvm::join(arguments, ", "));
    const Operator &op = abi.program.operators[kernel.subject];
    if (op.kind == Operator::Kind::Matrix)
      printRow(out, "matrix",
               formatv("{0} rows, {1} columns",
                       abi.localSize(kernel.block, op.outputs),
                       abi.localSize(kernel.block, op.columns)));
    printRules(out, op.parts[kernel.part]);
  }
  // The faces of a cell mostly have the same notes.
  std::set<std::pair<std::string, std::string>> printed;
  for (const auto &note : kernel.notes)
    if (printed.insert(note).second)
      printRow(out, note.first, note.second);

  printRow(out, "width",
           formatv("{0} {1}", kernel.width,
                   target == Target::Cpu ? "at a time" : "elements a block"));
  printRow(out, "flops", formatv("{0} an element", kernel.flops));
  printRow(out, "bytes", formatv("{0} an element", kernel.bytes));
  if (kernel.role == KernelRole::Apply)
    printRow(out, "stored",
             formatv("{0} values an element", kernel.storedValues));
  if (target == Target::Cpu)
    printCpuUse(out, compiled, kernel);
  else
    printGpuUse(out, abi, kernel);
}

static void printKernels(llvm::raw_ostream &out, const Compilation &compiled,
                         const Abi &abi, Target target) {
  // Operators come first. The others run once for a mesh, on the first CPU.
  for (const KernelInfo &kernel : abi.kernels(target))
    if (belongsToOperator(kernel) || &abi == &compiled.variants.front())
      printKernel(out, compiled, abi, target, kernel);
}

llvm::Error explain(CompileOptions options, llvm::raw_ostream &out,
                    llvm::raw_ostream &diagnostics) {
  options.reportRegisters = true;
  llvm::Expected<Compilation> compiled = compileProgram(options, diagnostics);
  if (!compiled)
    return compiled.takeError();

  llvm::ListSeparator gap("\n");
  if (options.forCuda) {
    const Abi &abi = compiled->variants.front();
    out << gap << formatv("Compiled for {0}.\n", joinNames(abi.gpus, ", "));
    printKernels(out, *compiled, abi, Target::Cuda);
  }
  for (const Abi &abi : compiled->variants) {
    out << gap
        << formatv("Compiled for {0}, with {1} doubles a vector.\n",
                   abi.cpu.name, abi.cpu.width());
    printKernels(out, *compiled, abi, Target::Cpu);
  }
  return llvm::Error::success();
}

} // namespace nekc
