// The options of one call of the JIT.

#ifndef NEKC_JIT_REQUEST_H
#define NEKC_JIT_REQUEST_H

#include "driver/Options.h"

namespace nekc::jit {

struct Request {
  CompileOptions compile;
  /// The options that can change the object, each with its values.
  std::map<std::string, std::vector<std::string>> significant;
  bool usesCache = true;
  std::optional<std::string> cacheFolder;
  uint64_t cacheMiB = 1024;
};

llvm::Expected<Request> parseRequest(std::vector<std::string> words);

} // namespace nekc::jit

#endif // NEKC_JIT_REQUEST_H
