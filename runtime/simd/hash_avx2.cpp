// The same xxHash as in hash.cpp, compiled for AVX2. It includes nothing that other files might share.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace quartet::detail {

uint64_t hash_bytes_avx2(const void* data, size_t bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(data, bytes, seed);
}

}  // namespace quartet::detail
