// The rule that tells Make or Ninja what an output was made from.

#include "driver/Depfile.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace nekc {

static Expected<std::string> escape(StringRef path) {
  // Make would read the rest as a recipe, or as another rule.
  if (path.find_first_of(";|\\\t\r\n") != StringRef::npos)
    return createStringError("a depfile cannot name `" + path +
                             "`: Make and Ninja share no way to write `;`, "
                             "`|`, `\\`, a tab or a line break");
  std::string escaped;
  for (char character : path) {
    if (character == '$')
      escaped += '$';
    else if (StringRef(" #:").contains(character))
      escaped += '\\';
    escaped += character;
  }
  return escaped;
}

/// In a target, Make takes `=` for an assignment and `%` for a pattern. A call
/// hides both, and its spaces leave the path a word for Ninja and CMake.
static Expected<std::string> escapeTarget(StringRef path) {
  Expected<std::string> escaped = escape(path);
  if (!escaped || path.find_first_of("=%") == StringRef::npos)
    return escaped;
  if (path.find_first_of("#()") != StringRef::npos)
    return createStringError("a depfile cannot name `" + path +
                             "`: Make cannot read a target that has `=` or `%` "
                             "and also `#` or a parenthesis");
  return "$(subst %,\\%, " + *escaped + " )";
}

Expected<std::string> generateDepfile(StringRef target,
                                      ArrayRef<std::string> inputs) {
  Expected<std::string> rule = escapeTarget(target);
  if (!rule)
    return rule;
  *rule += ":";
  // `=` in the first prerequisite would set a variable, so one goes before it
  // that every build has.
  if (StringRef(inputs.front()).contains('='))
    *rule += " /bin/sh";

  // An empty rule for each import lets Make go on when that file is deleted.
  // With `=` in its name, it would set a variable instead.
  std::string emptyRules;
  for (auto [index, input] : enumerate(inputs)) {
    Expected<std::string> path = escape(input);
    if (!path)
      return path;
    *rule += " " + *path;
    if (index > 0 && !StringRef(input).contains('='))
      emptyRules += *path + ":\n";
  }
  return *rule + "\n" + emptyRules;
}

} // namespace nekc
