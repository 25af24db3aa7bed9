// Feeds the front end arbitrary text, and checks the programs that it accepts.

#include "frontend/Frontend.h"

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

/// Checks what Program.h promises of one integral.
void verify(const Program &program, const Operator &op, const Block &block,
            const Integral &integral) {
  auto requireValues = [&](int function) {
    int space = program.functions[function].space;
    require(block.elements[space].has_value(), "used spaces exist");
    require(space != kPointsSpace || integral.rule == block.rule,
            "`points` has the block's rule");
  };
  std::vector<algebra::Expr> values;
  for (const Term &term : integral.terms) {
    require(!program.graph.isZero(term.value), "no term is zero");
    require(llvm::is_contained(op.outputs, term.function),
            "terms write outputs");
    require(llvm::is_contained(op.columns, term.trialFunction) ==
                (op.kind != Operator::Kind::Form),
            "entries of matrices have columns");
    requireValues(term.function);
    values.push_back(term.value);
  }
  for (algebra::Expr expr : program.graph.reachable(values)) {
    if (program.graph[expr].op != algebra::Op::Leaf)
      continue;
    const Leaf &leaf = program.leaves[program.graph[expr].leaf];
    if (leaf.kind != Leaf::Kind::Function)
      continue;
    require(llvm::is_contained(op.inputs, leaf.index) ||
                program.functions[leaf.index].role == Function::Role::Field,
            "terms read inputs and fields");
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
  FrontendOptions options;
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
    for (const Operator::Part &on : op.parts)
      for (const Integral &integral : on.integrals)
        verify(*program, op, program->blocks[on.block], integral);
  }
  require(printSyntaxTree(options, llvm::nulls(), errorStream),
          "what compiles also parses");
  return 0;
}
