// The command line that all the examples share.

#ifndef NEKC_EXAMPLES_OPTIONS_H
#define NEKC_EXAMPLES_OPTIONS_H

#include <string>
#include <utility>
#include <vector>

namespace example {

/// `--help` describes each.
struct Options {
  std::string mesh = {};
  int cells = 1;
  double warp = 0;
  unsigned shuffle = 0;
  /// An example that leaves this at 0 is steady, and has no `--time`.
  double time = 0;
  int steps = 0;
  std::string output = {};
  std::string device = "cpu";
  int threads = 1;
  std::vector<std::pair<std::string, double>> params = {};
};

/// Calls `solve` with the defaults as the command line changes them, prints
/// what it throws, and returns the exit status.
int run(int argc, char **argv, Options defaults,
        void (*solve)(const Options &));

} // namespace example

#endif // NEKC_EXAMPLES_OPTIONS_H
