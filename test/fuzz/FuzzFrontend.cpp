// Feeds the front end arbitrary text, and checks the programs that it accepts.

#include "forms/ReadProgram.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FileSystem.h"

namespace nekc {
namespace {

/// Holds the files of each run.
class Folder {
public:
  Folder() {
    if (llvm::sys::fs::createUniqueDirectory("nekc-fuzz", path))
      llvm::reportFatalUsageError("cannot create a temporary folder");
  }
  ~Folder() { std::ignore = llvm::sys::fs::remove_directories(path); }

  std::string write(llvm::StringRef name, llvm::StringRef text) const {
    std::string file = (path + "/" + name).str();
    std::error_code error;
    llvm::raw_fd_ostream(file, error) << text;
    return file;
  }

private:
  llvm::SmallString<128> path;
};

/// Whether a string could name a file outside the folder.
bool mayLeaveFolder(llvm::StringRef text) {
  return llvm::any_of(llvm::split(text, '\n'), [](llvm::StringRef line) {
    return line.split('"').second.contains('/');
  });
}

void require(bool condition, const char *promise) {
  if (!condition)
    llvm::reportFatalInternalError(promise);
}

using Stage = Operator::Part::Stage;

/// Whether an earlier part of the same block and selection writes an exchange.
bool isWritten(const Operator &op, const Operator::Part &reader, int exchange) {
  return llvm::any_of(op.parts, [&](const Operator::Part &part) {
    return part.stage < reader.stage && part.block == reader.block &&
           part.selection == reader.selection &&
           llvm::any_of(
               part.integrals,
               [&](const Integral &integral) {
                 return integral.terms.front().function == exchange;
               });
  });
}

/// Checks what Program.h promises of one integral.
void verify(const Program &program, const Operator &op,
            const Operator::Part &part, const Integral &integral) {
  const Block &block = program.blocks[part.block];
  auto requireValues = [&](int function) {
    int space = program.functions[function].space;
    require(block.elements[space].has_value(), "used spaces exist");
    require(space != kPointsSpace || integral.rule == block.rule,
            "`points` has the block's rule");
  };
  require(!whyInvalid(integral.rule), "rules exist");
  std::vector<algebra::Expr> values;
  for (const Term &term : integral.terms) {
    values.push_back(term.value);
    if (part.stage != Stage::Output) {
      require(std::ssize(integral.terms) ==
                  program.exchanges[term.function].components,
              "traces have all their components");
      continue;
    }
    require(!program.graph.isZero(term.value), "no term is zero");
    require(llvm::is_contained(op.outputs, term.function),
            "terms write outputs");
    require(llvm::is_contained(op.columns, term.trialFunction) ==
                (op.kind != Operator::Kind::Form),
            "entries of matrices have columns");
    requireValues(term.function);
  }
  for (algebra::Expr expr : program.graph.reachable(values)) {
    if (program.graph[expr].op != algebra::Op::Leaf)
      continue;
    const Leaf &leaf = program.leaves[program.graph[expr].leaf];
    if (leaf.kind == Leaf::Kind::OwnTrace ||
        leaf.kind == Leaf::Kind::NeighbourTrace)
      require(isWritten(op, part, leaf.index) &&
                  leaf.component < program.exchanges[leaf.index].components,
              "traces are written before they are read");
    if (leaf.kind != Leaf::Kind::Function)
      continue;
    bool isInput = llvm::is_contained(op.inputs, leaf.index);
    require(isInput ||
                program.functions[leaf.index].role == Function::Role::Field,
            "terms read inputs and fields");
    require(part.stage != Stage::FixedTraces || !(isInput || op.inputs.empty()),
            "fixed traces are free of the input");
    requireValues(leaf.index);
  }
}

} // namespace
} // namespace nekc

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace nekc;
  llvm::StringRef text = llvm::toStringRef({data, size});
  if (mayLeaveFolder(text))
    return -1;
  static const Folder kFolder;
  auto [source, other] = text.split('\f');
  kFolder.write("other", other);
  SourceOptions options;
  options.path = kFolder.write("main.nek", source);

  std::string errors;
  llvm::raw_string_ostream errorStream(errors);
  std::vector<std::string> dependencies;
  std::optional<Program> program =
      readProgram(options, errorStream, dependencies);
  require(program.has_value() == errors.empty(), "a program or an error");
  if (!program)
    return 0;
  for (const Operator &op : program->operators) {
    require(!op.outputs.empty(), "operators have outputs");
    for (const Operator::Part &part : op.parts)
      for (const Integral &integral : part.integrals)
        verify(*program, op, part, integral);
  }
  require(printSyntaxTree(options, llvm::nulls(), errorStream),
          "what compiles also parses");
  return 0;
}
