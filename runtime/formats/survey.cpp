#include "runtime/formats/survey.h"

#include <algorithm>
#include <array>

#include "runtime/simd/buffer.h"

namespace quartet::formats {
namespace {

// More and longer windows see more of the matrix, and cost more.
constexpr std::int64_t kWindows = 12;
constexpr std::int64_t kWindowEntries = 4096;
constexpr std::int64_t kWindowRows = 256;
// The windows cover at most one item in this many, but for the first.
constexpr std::int64_t kSparsity = 8;
constexpr std::size_t kCacheLines = 512;

// Simulates a direct-mapped cache. Hashing keeps streams a power of two apart from evicting each other.
std::int64_t count_misses(std::span<const std::uint32_t> columns, std::size_t element_bytes) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  std::array<std::uint64_t, kCacheLines> cached{};
  const auto slot = [&](std::uint64_t line) -> std::uint64_t& {
    return cached[line * kGoldenRatio / (UINT64_MAX / kCacheLines + 1)];
  };
  std::int64_t misses = 0;
  for (const std::uint32_t column : columns) {
    // Counted from 2, so that no neighbour looks like an empty slot.
    const std::uint64_t line = 2 + column * element_bytes / simd::kCacheLine;
    if (slot(line) == line) continue;
    if (slot(line - 1) != line - 1 && slot(line + 1) != line + 1) ++misses;
    slot(line) = line;
  }
  return misses;
}

}  // namespace

double sampled_share(std::int64_t size, std::int64_t window,
                     const std::function<std::int64_t(std::int64_t begin, std::int64_t end)>& count) {
  if (size <= 0) return 0;
  window = std::min(window, size);
  const std::int64_t windows = std::clamp<std::int64_t>(size / (window * kSparsity), 1, kWindows);
  std::int64_t counted = 0;
  for (std::int64_t k = 0; k < windows; ++k) {
    const std::int64_t begin = (size - window) * (2 * k + 1) / (2 * windows);
    counted += count(begin, begin + window);
  }
  return static_cast<double>(counted) / static_cast<double>(windows * window);
}

Survey survey(const MatrixView& matrix) {
  const auto misses = [&](std::int64_t begin, std::int64_t end) {
    return count_misses(matrix.column.subspan(begin, end - begin), scalar_bytes(matrix.scalar));
  };
  const auto length = [&](std::int64_t row) { return matrix.offsets[row + 1] - matrix.offsets[row]; };
  const auto length_changes = [&](std::int64_t begin, std::int64_t end) {
    std::int64_t changes = 0;
    for (std::int64_t row = begin; row < end; ++row) changes += length(row) != length(row + 1) ? 1 : 0;
    return changes;
  };
  return {.miss_rate = sampled_share(std::ssize(matrix.column), kWindowEntries, misses),
          .irregularity = sampled_share(matrix.rows - 1, kWindowRows, length_changes)};
}

}  // namespace quartet::formats
