// A strong hash of some strings.

#ifndef NEKC_JIT_DIGEST_H
#define NEKC_JIT_DIGEST_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"

namespace nekc::jit {

class Digest {
public:
  static constexpr size_t kLength = size_t{2} * LLVM_BLAKE3_OUT_LEN;

  /// Where one string ends and the next begins counts too.
  Digest &operator<<(llvm::StringRef text) {
    hash.update(std::to_string(text.size()) + ":");
    hash.update(text);
    return *this;
  }

  /// Has `kLength` hexadecimal digits.
  std::string str() { return llvm::toHex(hash.final(), /*LowerCase=*/true); }

private:
  llvm::BLAKE3 hash;
};

} // namespace nekc::jit

#endif // NEKC_JIT_DIGEST_H
