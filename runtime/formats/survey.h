// A cheap look at a matrix: a bounded sample, taken at places that depend only on its size.
#pragma once

#include <algorithm>
#include <functional>

#include "runtime/formats/format.h"

namespace quartet::formats {

struct Survey {
  // The share of entries whose source element misses the first-level cache when rows are walked in order,
  // other than along a stream that the hardware would foresee.
  double miss_rate = 0;
  // The share of rows whose length differs from that of the row before.
  double irregularity = 0;
};

Survey survey(const MatrixView& matrix);

// The share of items that `count(begin, end)` counts, in windows spread over [0, size).
double sampled_share(std::int64_t size, std::int64_t window,
                     const std::function<std::int64_t(std::int64_t begin, std::int64_t end)>& count);

inline std::size_t source_bytes(const MatrixView& matrix) {
  return matrix.columns * scalar_bytes(matrix.scalar) * (matrix.term != nullptr ? matrix.term->loads : 1);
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

}  // namespace quartet::formats
