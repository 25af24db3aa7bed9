// The options of a compilation, as the command line and the JIT spell them.

#ifndef NEKC_DRIVER_COMMANDLINE_H
#define NEKC_DRIVER_COMMANDLINE_H

#include "driver/Options.h"

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
class Option;
} // namespace CLI

namespace nekc {

/// Adds all but the input and the outputs. From here on, the last use of an
/// option counts.
void addCompileOptions(CLI::App &app, CompileOptions &options);

CLI::Option *addOptional(CLI::App &app, const std::string &name,
                         std::optional<std::string> &value,
                         const std::string &help);

} // namespace nekc

#endif // NEKC_DRIVER_COMMANDLINE_H
