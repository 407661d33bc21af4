#include "runtime/support/hash.h"

// Compiled in, so that users' programs need not link xxHash.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace quartet::detail {

std::uint64_t hash_bytes(const void* data, std::size_t bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(data, bytes, seed);
}

Digest digest_of(std::span<const std::uint64_t> words) {
  const XXH128_hash_t hash = XXH3_128bits(words.data(), words.size_bytes());
  return {hash.low64, hash.high64};
}

}  // namespace quartet::detail
