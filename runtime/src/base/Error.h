// Failures, on their way to the C API's status and message.

#ifndef NEK_RUNTIME_BASE_ERROR_H
#define NEK_RUNTIME_BASE_ERROR_H

#include "nek.h"

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace nek {

struct Error : std::runtime_error {
  Error(nek_status status, const std::string &message)
      : std::runtime_error(message), status(status) {}

  nek_status status;
};

/// Throws an error whose message is the parts, one after another.
template <typename... Parts>
[[noreturn, gnu::cold]] void fail(nek_status status, const Parts &...parts) {
  std::ostringstream message;
  message.imbue(std::locale::classic());
  (message << ... << parts);
  throw Error(status, message.str());
}

inline void requirePointer(const void *pointer, const char *argument) {
  if (!pointer)
    fail(NEK_ERROR_ARGUMENT, "`", argument, "` is null");
}

/// Checks a caller's array. `why` says where the expected length comes from.
template <typename... Parts>
void requireArray(const void *data, const char *argument, int64_t count,
                  int64_t expected, const Parts &...why) {
  if (count != expected)
    fail(NEK_ERROR_ARGUMENT, "`count` is ", count, " but must be ", expected,
         ": ", why...);
  if (count > 0)
    requirePointer(data, argument);
}

} // namespace nek

#endif // NEK_RUNTIME_BASE_ERROR_H
