// From a .nek file to a checked program.

#include "forms/ReadProgram.h"

#include "forms/BuildProgram.h"

#include "llvm/Support/thread.h"

namespace nekc {
namespace {

/// The parser and the evaluator recurse. With a stack of their own, the limits
/// on nesting do not depend on how much of one the caller has.
void runWithDeepStack(llvm::function_ref<void()> work) {
  constexpr std::optional<unsigned> kStackBytes = 128U << 20U;
  llvm::thread(kStackBytes, work).join();
}

} // namespace

std::optional<Program> readProgram(const SourceOptions &options,
                                   llvm::raw_ostream &errors,
                                   std::vector<std::string> &dependencies) {
  frontend::Diagnostics diagnostics;
  frontend::Sources sources(options, diagnostics);
  std::optional<Program> program;
  runWithDeepStack([&] {
    std::vector<frontend::Declaration> declarations = sources.load();
    // A declaration that is missing would make every use of it an error.
    if (!diagnostics.hasErrors())
      program = check(declarations, options.only, sources, diagnostics);
  });
  diagnostics.print(sources.manager(), errors);
  llvm::append_range(dependencies, sources.paths());
  return program;
}

bool printSyntaxTree(const SourceOptions &options, llvm::raw_ostream &out,
                     llvm::raw_ostream &errors) {
  frontend::Diagnostics diagnostics;
  frontend::Sources sources(options, diagnostics);
  runWithDeepStack([&] {
    std::vector<frontend::Declaration> declarations = sources.parseMainFile();
    if (!diagnostics.hasErrors())
      print(declarations, out);
  });
  diagnostics.print(sources.manager(), errors);
  return !diagnostics.hasErrors();
}

} // namespace nekc
