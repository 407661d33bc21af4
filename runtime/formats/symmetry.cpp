#include "runtime/formats/symmetry.h"

#include <algorithm>
#include <cstring>

#include "runtime/formats/survey.h"

namespace quartet::formats {

bool may_be_pair(const MatrixView& matrix, int parts, std::int64_t row, std::int64_t other) {
  const auto part_of = [&](std::int64_t of) {
    return matrix.offsets[of] * parts / std::ssize(matrix.column);
  };
  return matrix.values != nullptr && !matrix.is_for_flattening && other != row && other >= 0 &&
         other < matrix.rows && std::abs(other - row) <= kLongestReach && part_of(other) == part_of(row);
}

double paired_share(const MatrixView& matrix, int parts) {
  constexpr std::int64_t kSampleSize = 32;
  constexpr std::size_t kLongestLook = 256;
  const std::size_t size = scalar_bytes(matrix.scalar);
  const auto value = [&](std::int64_t entry) {
    return static_cast<const std::byte*>(matrix.values) + entry * size;
  };
  int partners = 0;
  for_each_sampled_entry(matrix, kSampleSize, [&](std::int64_t row, std::int64_t entry) {
    const std::int64_t other = matrix.column[entry] - matrix.diagonal;
    if (!may_be_pair(matrix, parts, row, other)) return;
    const auto all = columns_of(matrix, other);
    const auto columns = all.first(std::min(all.size(), kLongestLook));
    const auto found = std::ranges::find(columns, row + matrix.diagonal);
    if (found == columns.end()) return;
    if (std::memcmp(value(entry), value(matrix.offsets[other] + (found - columns.begin())), size) == 0)
      ++partners;
  });
  return static_cast<double>(partners) / kSampleSize;
}

}  // namespace quartet::formats
