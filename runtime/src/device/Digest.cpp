// A number that changes with an array's contents.
//
// Each chunk gives two sums over its 64-bit words. One is of the words, which
// any change of a single word changes. The other is UMAC's NH: of the products
// of their halves, each offset by a random key for its place. Any other change
// leaves that as it was for at most one key in 2^32.

#include "device/Digest.h"

#include <array>
#include <cstring>

namespace nek {

namespace {

constexpr size_t kChunkWords = kDigestChunkBytes / sizeof(uint64_t);

/// The number that SplitMix64 gives at this position, a bijection of the seed.
constexpr uint64_t mix(uint64_t seed, uint64_t position) {
  uint64_t state = seed + position * 0x9e3779b97f4a7c15;
  state = (state ^ state >> 30) * 0xbf58476d1ce4e5b9;
  state = (state ^ state >> 27) * 0x94d049bb133111eb;
  return state ^ state >> 31;
}

alignas(64) constexpr std::array<uint64_t, kChunkWords> kKeys = [] {
  std::array<uint64_t, kChunkWords> keys = {};
  for (size_t i = 0; i < keys.size(); ++i)
    keys[i] = mix(0, i + 1);
  return keys;
}();

struct Sums {
  uint64_t words = 0;
  uint64_t products = 0;
};

[[gnu::always_inline]] inline Sums sumWords(const std::byte *start,
                                            size_t count) {
  Sums sums;
  for (size_t i = 0; i < count; ++i) {
    uint64_t word = 0;
    std::memcpy(&word, start + i * sizeof word, sizeof word);
    const uint64_t keyed = word + kKeys[i];
    sums.words += word;
    sums.products += (keyed & 0xffffffff) * (keyed >> 32);
  }
  return sums;
}

#ifdef __x86_64__
[[gnu::target("avx2")]] Sums sumChunkWithAvx2(const std::byte *start) {
  return sumWords(start, kChunkWords);
}
#endif

Sums sumChunk(const std::byte *start) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2"))
    return sumChunkWithAvx2(start);
#endif
  return sumWords(start, kChunkWords);
}

/// Of less than a chunk, which may end with half a word.
Sums sumRest(std::span<const std::byte> bytes) {
  const size_t count = bytes.size() / sizeof(uint64_t);
  Sums sums = sumWords(bytes.data(), count);
  uint64_t rest = 0;
  std::memcpy(&rest, bytes.data() + count * sizeof rest,
              bytes.size() % sizeof rest);
  sums.words += mix(rest, 0);
  return sums;
}

} // namespace

uint64_t digestOf(std::span<const std::byte> bytes, int64_t firstChunk) {
  uint64_t digest = 0;
  for (uint64_t chunk = firstChunk; !bytes.empty(); ++chunk) {
    const bool isWhole = std::ssize(bytes) >= kDigestChunkBytes;
    const Sums sums = isWhole ? sumChunk(bytes.data()) : sumRest(bytes);
    digest += mix(mix(sums.words, chunk) + sums.products, chunk);
    bytes = bytes.subspan(isWhole ? kDigestChunkBytes : bytes.size());
  }
  return digest;
}

} // namespace nek
