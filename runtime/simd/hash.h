#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace quartet::detail {

std::uint64_t hash_bytes(const void* data, std::size_t bytes, std::uint64_t seed = 0);

// Wide enough to stand for the words themselves.
struct Digest {
  std::uint64_t low = 0, high = 0;

  bool operator==(const Digest&) const = default;
  struct Hash {
    std::size_t operator()(const Digest& digest) const { return digest.low; }
  };
};

Digest digest_of(std::span<const std::uint64_t> words);

}  // namespace quartet::detail
