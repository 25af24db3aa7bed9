// The nekc command, as a function.

#include "tools/Command.h"

#include "bench/Bench.h"
#include "bench/Tune.h"
#include "check/Check.h"
#include "driver/CommandLine.h"
#include "driver/Compile.h"
#include "driver/Explain.h"
#include "driver/Lowering.h"
#include "support/Errors.h"
#include "tools/ManualPage.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

#include <CLI/CLI.hpp>

#include <csignal>
#include <sstream>

using namespace nekc;
using llvm::Error;
using llvm::StringRef;

namespace {

constexpr double kTuningSeconds = 0.1;

struct Command {
  llvm::StringLiteral name;
  llvm::StringLiteral summary;
};

constexpr Command kCompile = {
    "", "Compiles weak forms to an object and a C header."};

constexpr Command kCommands[] = {
    {"check", "Compares the compiled kernels with a dense evaluation."},
    {"explain", "Says what was chosen for each kernel, and what it costs."},
    {"bench", "Measures throughput, against the roofline."},
    {"tune", "Times the alternatives, and writes a file for --tuning."},
};

/// All that a command line can say.
struct Request {
  /// Empty for a compilation.
  StringRef command;
  CompileOptions compile;
  OutputOptions output;
  bool printPipeline = false;
  bool printManual = false;
  harness::BenchOptions bench;
};

struct Arguments {
  /// For CLI11, which wants them last first.
  std::vector<std::string> own;
  std::vector<std::string> mlir;
};

} // namespace

static Arguments sortArguments(llvm::ArrayRef<char *> words) {
  Arguments arguments;
  for (StringRef word : words) {
    if (word.starts_with("--mlir-")) {
      arguments.mlir.push_back(word.str());
    } else if (word == "-MD" || word.starts_with("-MF")) {
      // CLI11 knows long names only with two dashes.
      arguments.own.push_back("-" + word.take_front(3).str());
      if (word.size() > 3)
        arguments.own.push_back(word.drop_front(3).str());
    } else {
      arguments.own.push_back(word.str());
    }
  }
  std::ranges::reverse(arguments.own);
  return arguments;
}

static void addEmitOption(CLI::App &app, Emit &emit) {
  std::vector<std::string> names;
  for (const EmitKind &kind : kEmitKinds)
    names.push_back(kind.name.str());
  auto select = [](const std::string &name) {
    for (const EmitKind &kind : kEmitKinds)
      if (kind.name == name)
        return kind.emit;
    throw CLI::ValidationError("--emit",
                               "`" + name + "` is unknown; see --help");
  };
  app.add_option_function<std::string>(
         "--emit",
         [&emit, select](const std::string &name) { emit = select(name); },
         "What to write (default: obj)")
      ->type_name("{" + llvm::join(names, ",") + "}");
}

static void addOutputOptions(CLI::App &app, Request &request) {
  app.set_version_flag("--version",
                       "nekc " NEKC_VERSION " (LLVM " LLVM_VERSION_STRING ")");
  addOptional(app, "-o", request.output.path, "The output; - prints it")
      ->type_name("FILE");
  addEmitOption(app, request.compile.emit);
  app.add_flag("--fortran", request.output.writeFortran,
               "Also write a Fortran module, as STEM_kernels.f90");
  app.add_flag("--MD", request.output.writeDepfile,
               "Or -MD: write a depfile beside the output");
  addOptional(app, "--MF", request.output.depfilePath,
              "Or -MF: write a depfile here")
      ->type_name("FILE");
  app.add_flag("--print-pipeline", request.printPipeline,
               "Print the MLIR passes, and stop");
  app.add_flag("--print-manual", request.printManual,
               "Print the manual page, and stop");
}

static void addBenchOptions(CLI::App &app, harness::BenchOptions &options) {
  CLI::Option *dofs = app.add_option("--dofs", options.dofs,
                                     "Size of the problem (default: 1e6)")
                          ->type_name("N");
  CLI::Option *elements =
      app.add_option_function<int64_t>(
             "--elements",
             [&options](int64_t count) { options.elements = count; },
             "Its size as the elements of each block")
          ->type_name("N")
          ->excludes(dofs);
  addOptional(app, "--mesh", options.meshPath,
              "Or a JSON file of points and cells")
      ->type_name("FILE")
      ->excludes(dofs, elements);
  app.add_option(
         "--seconds", options.seconds,
         llvm::formatv("Time to spend on each measurement (default: {0:f1})",
                       options.seconds)
             .str())
      ->type_name("S");
  app.add_flag("--mapped", options.mapped,
               "Use a conforming grid, and a continuous numbering");
  app.add_option("--threads", options.threads, "Threads on a CPU (default: 1)")
      ->type_name("N");
}

static void addReportOptions(CLI::App &app, harness::BenchOptions &options) {
  app.add_flag("--csr", options.csr, "Assemble matrices in compressed rows");
  app.add_flag("--calls", options.calls,
               "Time a call on blocks of 1, 8 and 64 elements")
      ->excludes("--dofs", "--elements", "--mesh");
  app.add_flag("!--no-roofline", options.roofline,
               "Do not measure the roofline");
  app.add_flag("--json", options.json, "Print JSON in place of a table");
}

static void defineCommand(CLI::App &app, Request &request) {
  app.add_option("file", request.compile.source.path, "A .nek or .mlir file")
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
      ->type_name("FILE");
  addCompileOptions(app, request.compile);
  if (request.command == "bench") {
    addBenchOptions(app, request.bench);
    addReportOptions(app, request.bench);
  } else if (request.command == "tune") {
    request.bench.seconds = kTuningSeconds;
    addBenchOptions(app, request.bench);
    addOptional(app, "-o", request.output.path,
                "The file to add to (default: the stem and .tuning.json)")
        ->type_name("FILE");
    // They still parse, so that `tune` can say why it refuses them.
    for (const char *name : {"-O", "--pass-pipeline", "--tuning"})
      app.get_option(name)->group("");
  }

  std::string footer = "MLIR's own options, such as --mlir-timing and "
                       "--mlir-print-ir-after-all, work too.";
  if (request.command.empty()) {
    addOutputOptions(app, request);
    footer += "\n\nCommands, each with its own --help:";
    for (const Command &command : kCommands)
      footer += llvm::formatv("\n  nekc {0,-7} FILE   {1}", command.name,
                              command.summary);
  }
  app.footer(footer);
}

static CommandHelp describeCommand(const Command &command) {
  CLI::App app;
  Request request;
  request.command = command.name;
  defineCommand(app, request);
  CommandHelp help = {StringRef("nekc " + command.name.str()).rtrim().str(),
                      command.summary.str(),
                      {}};
  for (const CLI::Option *option : app.get_options()) {
    // A type with a check is called "TEXT:{a,b}".
    std::string type = option->get_type_name();
    if (option->nonpositional() && !option->get_group().empty())
      help.options.push_back(
          {option->get_name(/*positional=*/false, /*all_options=*/true),
           option->get_items_expected_max() > 0
               ? type.substr(type.find(':') + 1)
               : "",
           option->get_description()});
  }
  return help;
}

static Error perform(const Request &request) {
  llvm::raw_ostream &out = llvm::outs(), &diagnostics = llvm::errs();
  if (request.printManual) {
    std::vector<CommandHelp> commands = {describeCommand(kCompile)};
    llvm::append_range(commands, llvm::map_range(kCommands, describeCommand));
    printManualPage(commands, out);
    return Error::success();
  }
  if (request.printPipeline) {
    llvm::Expected<std::string> passes = describePipeline(request.compile);
    if (passes)
      out << *passes << "\n";
    return passes.takeError();
  }
  if (request.compile.source.path.empty())
    return llvm::createStringError("no input file; see `nekc --help`");
  if (request.command == "check")
    return harness::check(request.compile, out, diagnostics);
  if (request.command == "explain")
    return explain(request.compile, out, diagnostics);
  if (request.command == "bench")
    return harness::bench(request.compile, request.bench, out, diagnostics);
  if (request.command == "tune")
    return harness::tune(request.compile, request.bench, request.output.path,
                         out, diagnostics);
  return compileToFiles(request.compile, request.output, diagnostics);
}

static Error run(llvm::ArrayRef<char *> words, GpuBackEnd &backEnd) {
  CLI::App app(kCompile.summary.str(), "nekc");
  Request request;
  request.compile.cuda.backEnd = backEnd;
  StringRef first = words.empty() ? "" : words.front();
  for (const Command &command : kCommands) {
    if (first == command.name) {
      request.command = first;
      app.name("nekc " + first.str())->description(command.summary.str());
      words = words.drop_front();
    }
  }
  defineCommand(app, request);

  Arguments arguments = sortArguments(words);
  try {
    app.parse(arguments.own);
  } catch (const CLI::Success &helpOrVersion) {
    std::ostringstream text;
    app.exit(helpOrVersion, text);
    llvm::outs() << text.str();
    return Error::success();
  } catch (const CLI::ParseError &error) {
    return llvm::createStringError(llvm::Twine(error.what()));
  }

  if (app.count("--target") == 0 && isGpuCode(request.compile.emit)) {
    request.compile.forCpu = false;
    request.compile.forCuda = true;
  }
  request.compile.useMlirFlags = !arguments.mlir.empty();
  if (request.compile.useMlirFlags)
    if (Error error = parseMlirFlags(arguments.mlir, llvm::errs()))
      return error;
  return perform(request);
}

/// Clears the stream's error, at which LLVM would abort on exit.
static std::error_code takeError(llvm::raw_fd_ostream &stream) {
  stream.flush();
  const std::error_code error = stream.error();
  stream.clear_error();
  return error;
}

int nekc::runCommand(int argc, char **argv, GpuBackEnd &backEnd) {
  llvm::InitLLVM init(argc, argv);
  llvm::setBugReportMsg("nekc has a bug. Please report it, with the input and "
                        "the lines below.\n");
  // A limit on file sizes then fails the write, and is reported as such.
  std::signal(SIGXFSZ, SIG_IGN);
  Error error = run(llvm::ArrayRef(argv, argc).drop_front(), backEnd);
  if (std::error_code lost = takeError(llvm::outs()))
    error = llvm::joinErrors(
        std::move(error),
        llvm::createStringError("cannot write to standard output: " +
                                lost.message()));
  const int status = error ? 1 : 0;
  report(std::move(error), llvm::errs());
  // There is nowhere left to report this one.
  std::ignore = takeError(llvm::errs());
  return status;
}
