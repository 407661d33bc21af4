#include "runtime/simd/hash.h"

#include "runtime/simd/isa.h"

// Compiled in, so that users' programs need not link xxHash.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace quartet::detail {

std::uint64_t hash_bytes_avx2(const void* data, std::size_t bytes, std::uint64_t seed);

std::uint64_t hash_bytes(const void* data, std::size_t bytes, std::uint64_t seed) {
  if (bytes > XXH3_MIDSIZE_MAX && simd::active_isa() != simd::Isa::baseline)
    return hash_bytes_avx2(data, bytes, seed);
  return XXH3_64bits_withSeed(data, bytes, seed);
}

Digest digest_of(std::span<const std::uint64_t> words) {
  const XXH128_hash_t hash = XXH3_128bits(words.data(), words.size_bytes());
  return {hash.low64, hash.high64};
}

}  // namespace quartet::detail
