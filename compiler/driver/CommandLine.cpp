// The options of a compilation, as the command line and the JIT spell them.

#include "driver/CommandLine.h"

#include "llvm/ADT/StringExtras.h"

#include <CLI/CLI.hpp>

using llvm::StringRef;

namespace nekc {

static constexpr int kMostJobs = 1024;

static CLI::Option *addList(CLI::App &app, const std::string &name,
                            std::vector<std::string> &values,
                            const std::string &help) {
  return app.add_option(name, values, help)
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

CLI::Option *addOptional(CLI::App &app, const std::string &name,
                         std::optional<std::string> &value,
                         const std::string &help) {
  return app.add_option_function<std::string>(
      name, [&value](const std::string &given) { value = given; }, help);
}

static void addCudaOptions(CLI::App &app, CudaOptions &options) {
  app.add_option_function<std::string>(
         "--gpu-arch",
         [&options](StringRef names) {
           options.architectures.clear();
           for (StringRef name : llvm::split(names, ','))
             options.architectures.push_back(name.str());
         },
         "The GPUs to compile for (default: sm_80,sm_90)")
      ->type_name("A,B");
  addOptional(app, "--cuda-path", options.toolkitFolder,
              "The CUDA toolkit (default: CUDA_HOME, or that of ptxas)")
      ->type_name("DIR");
}

static void addKnob(CLI::App &app, const Knob &knob, Choices &choices) {
  const std::string flag = "--" + knob.name;
  auto choose = [&](const std::string &value) { choices[knob.name] = value; };
  if (knob.values.empty()) {
    app.add_option_function<int>(
           flag, [choose](int value) { choose(std::to_string(value)); },
           knob.help)
        ->check(CLI::Range(1, knob.most));
    return;
  }
  std::vector<std::string> values = {kAuto.str()};
  llvm::append_range(values, knob.values);
  app.add_option_function<std::string>(flag, choose, knob.help)
      ->check(CLI::IsMember(values));
}

void addCompileOptions(CLI::App &app, CompileOptions &options) {
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  addList(app, "-D", options.source.defines, "Replace the value of a const")
      ->type_name("NAME=VALUE");
  addList(app, "-I", options.source.includeDirectories,
          "Search this folder for imports")
      ->type_name("DIR");
  addList(app, "--only", options.source.only, "Compile only these operators")
      ->delimiter(',')
      ->type_name("A,B");
  app.add_option_function<int>(
         "-O", [&options](int level) { options.optimize = level > 0; },
         "0 is the plain lowering; 1 to 3 are full speed, the default")
      ->check(CLI::IsMember({0, 1, 2, 3}));
  addOptional(app, "--prefix", options.prefix,
              "Start of the exported names (default: the file's stem)")
      ->type_name("NAME");
  app.add_option_function<std::string>(
         "--target",
         [&options](StringRef targets) {
           options.forCpu = targets.contains("cpu");
           options.forCuda = targets.contains("cuda");
         },
         "Where the operators run (default: cpu)")
      ->check(CLI::IsMember({"cpu", "cuda", "cpu,cuda", "cuda,cpu"})
                  .description("cpu|cuda|cpu,cuda"));
  app.add_option_function<std::string>(
         "--precision",
         [&options](StringRef type) {
           options.singlePrecision = type == "f32";
         },
         "Type of the operators' numbers (default: f64)")
      ->check(CLI::IsMember({"f64", "f32"}));
  addOptional(app, "--cpu", options.cpu,
              "native (the default), or names such as x86-64-v3 and armv8-a")
      ->type_name("A,B");
  app.add_option("-j,--jobs", options.jobs,
                 "Compile on at most this many threads (default: all cores)")
      ->check(CLI::Range(1, kMostJobs));
  addCudaOptions(app, options.cuda);
  for (const Knob &knob : knobs())
    addKnob(app, knob, options.choices);
  addOptional(
      app, "--tuning", options.tuningPath,
      "Take the choices that no flag makes from this file of `nekc tune`")
      ->type_name("FILE");
  addOptional(app, "--pass-pipeline", options.passPipeline,
              "Run these MLIR passes in place of the default ones")
      ->type_name("PASSES");
}

} // namespace nekc
