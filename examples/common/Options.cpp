// The command line that all the examples share.

#include "Options.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <cstdio>
#include <filesystem>

int example::run(int argc, char **argv, Options options,
                 void (*solve)(const Options &)) {
  options.output = std::filesystem::path(argv[0]).filename().string() + ".vtu";
  CLI::App app;
  app.option_defaults()->always_capture_default();
  app.add_option("--mesh", options.mesh, "A file for Gmsh: .geo or .msh")
      ->check(CLI::ExistingFile);
  app.add_option("--cells", options.cells,
                 "The number `cells` in a .geo file: more is finer")
      ->check(CLI::PositiveNumber);
  app.add_option("--warp", options.warp,
                 "Bend the curved blocks by this share of their extent");
  app.add_option("--shuffle", options.shuffle,
                 "A seed: renumber vertices, and turn and mirror elements");
  if (options.time > 0) {
    app.add_option("--time", options.time, "The final time")
        ->check(CLI::PositiveNumber);
    app.add_option("--steps", options.steps, "The number of time steps")
        ->check(CLI::PositiveNumber);
  }
  app.add_option("--set", options.params, "A scalar param and its value")
      ->default_str("");
  app.add_option("--output", options.output, "The .vtu file to write");
  app.add_option("--device", options.device, "cpu, cuda or cuda:N");
  app.add_option("--threads", options.threads, "Threads for the operators");
  CLI11_PARSE(app, argc, argv);

  try {
    solve(options);
    return EXIT_SUCCESS;
  } catch (const std::exception &error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
