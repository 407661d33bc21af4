// A cheap look at a matrix: a bounded sample, taken at places that depend only on its size.
#pragma once

#include <algorithm>

#include "runtime/formats/format.h"

namespace quartet::formats {

// A *quad* is this many entries in consecutive columns. One load serves them all.
inline constexpr std::uint32_t kQuad = 4;

// Calls `visit(k)` for each quad that starts at columns[k]. They do not overlap.
template <class Visit>
void for_each_quad(std::span<const std::uint32_t> columns, const Visit& visit) {
  for (std::size_t k = 0; k + kQuad <= columns.size(); ++k) {
    const std::uint64_t first = columns[k];
    if (columns[k + 3] != first + 3 || columns[k + 2] != first + 2 || columns[k + 1] != first + 1) continue;
    visit(k);
    k += kQuad - 1;
  }
}

struct Survey {
  // The share of entries whose source element misses the first-level cache when rows are walked in order,
  // other than along a stream that the hardware would foresee.
  double miss_rate = 0;
  // The share of rows whose length differs from that of the row before.
  double irregularity = 0;
  // The share of entries that are in quads.
  double quad_share = 0;
};

Survey survey(const MatrixView& matrix);

std::size_t scalar_bytes(Scalar scalar);

inline std::size_t source_bytes(const MatrixView& matrix) {
  return matrix.columns * scalar_bytes(matrix.scalar);
}

inline std::span<const std::uint32_t> columns_of(const MatrixView& matrix, std::int64_t first_row,
                                                 std::int64_t end_row) {
  return matrix.column.subspan(matrix.offsets[first_row],
                               matrix.offsets[end_row] - matrix.offsets[first_row]);
}

inline std::span<const std::uint32_t> columns_of(const MatrixView& matrix, std::int64_t row) {
  return columns_of(matrix, row, row + 1);
}

// Calls `visit(row, entry)` for one entry from each of `count` equal stretches, unless there are no entries.
// Its place in the stretch varies, so as not to keep step with a pattern in the matrix.
template <class Visit>
void for_each_sampled_entry(const MatrixView& matrix, std::int64_t count, const Visit& visit) {
  constexpr std::int64_t kScatter = 7919;
  const std::int64_t entries = std::ssize(matrix.column);
  for (std::int64_t k = 0; k < count && entries > 0; ++k) {
    const std::int64_t entry =
        entries * k / count + (k + 1) * kScatter % std::max<std::int64_t>(entries / count, 1);
    visit(std::ranges::upper_bound(matrix.offsets, entry) - matrix.offsets.begin() - 1, entry);
  }
}

template <class... Vectors>
std::size_t bytes_of(const Vectors&... vectors) {
  return (std::span(vectors).size_bytes() + ...);
}

}  // namespace quartet::formats
