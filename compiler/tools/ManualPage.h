// The manual page, made from the command line's options.

#ifndef NEKC_TOOLS_MANUALPAGE_H
#define NEKC_TOOLS_MANUALPAGE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

#include <string>
#include <vector>

namespace nekc {

struct OptionHelp {
  bool operator==(const OptionHelp &) const = default;

  std::string names;
  /// Empty for a flag.
  std::string value;
  std::string description;
};

struct CommandHelp {
  /// "nekc", or "nekc check".
  std::string name;
  std::string summary;
  std::vector<OptionHelp> options;
};

/// In roff, with the `man` macros.
void printManualPage(llvm::ArrayRef<CommandHelp> commands,
                     llvm::raw_ostream &out);

} // namespace nekc

#endif // NEKC_TOOLS_MANUALPAGE_H
