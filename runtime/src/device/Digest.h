// A number that changes with an array's contents.

#ifndef NEK_RUNTIME_DEVICE_DIGEST_H
#define NEK_RUNTIME_DEVICE_DIGEST_H

#include <cstddef>
#include <cstdint>
#include <span>

namespace nek {

inline constexpr int64_t kDigestChunkBytes = 8192;

/// Of host memory whose chunks are numbered from `firstChunk`. The digests of
/// the pieces of an array, cut between chunks, add up to that of the whole.
uint64_t digestOf(std::span<const std::byte> bytes, int64_t firstChunk);

} // namespace nek

#endif // NEK_RUNTIME_DEVICE_DIGEST_H
