// Finds the cache lines of the source that a strip reads and those just before it did not. Sorting rows by
// length hides their order from the hardware, so the kernel prefetches them one strip early.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/simd/buffer.h"

namespace quartet::formats {

// Simulates a direct-mapped second-level cache over the strips of one part.
class NewLineFinder {
 public:
  explicit NewLineFinder(std::size_t element_bytes)
      : shift_(std::countr_zero(simd::kCacheLine / element_bytes)) {}

  // One column from each of the first `limit` new lines.
  const std::vector<std::uint32_t>& find(std::span<const std::uint32_t> columns, std::size_t limit) {
    cached_.resize(kLines, UINT32_MAX);
    found_.clear();
    for (const std::uint32_t column : columns) {
      const std::uint32_t line = column >> shift_;
      std::uint32_t& slot = cached_[(line + line / kLines * kSkew) % kLines];
      if (slot == line) continue;
      slot = line;
      if (found_.size() < limit) found_.push_back(column);
    }
    return found_;
  }

 private:
  static constexpr std::uint32_t kLines = 4096;
  // Keeps streams a power of two apart from evicting each other.
  static constexpr std::uint32_t kSkew = 1597;

  int shift_;
  std::vector<std::uint32_t> cached_;
  std::vector<std::uint32_t> found_;
};

}  // namespace quartet::formats
