// The options of one call of the JIT.

#include "jit/Request.h"

#include "driver/CommandLine.h"

#include <CLI/CLI.hpp>

namespace nekc::jit {

static constexpr int kMostCacheMiB = 1 << 30;

llvm::Expected<Request> parseRequest(std::vector<std::string> words) {
  Request request;
  CLI::App app;
  app.set_help_flag();
  addCompileOptions(app, request.compile);
  std::vector<CLI::Option *> significant = app.get_options();
  std::erase(significant, app.get_option("--jobs"));

  addOptional(app, "--cache", request.cacheFolder, "");
  app.add_option_function<int>("--cache-size",
                               [&](int size) { request.cacheMiB = size; })
      ->check(CLI::Range(1, kMostCacheMiB));
  app.add_flag_callback("--no-cache", [&] { request.usesCache = false; });

  // CLI11 wants them last first.
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::ParseError &error) {
    return llvm::createStringError(llvm::Twine(error.what()));
  }
  if (request.cacheFolder == "")
    return llvm::createStringError("--cache names no folder");
  for (const CLI::Option *option : significant)
    request.significant[option->get_name()] = option->results();
  return request;
}

} // namespace nekc::jit
