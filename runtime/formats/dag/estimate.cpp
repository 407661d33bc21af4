#include "runtime/formats/dag/estimate.h"

#include <algorithm>

#include "runtime/formats/cost_model.h"
#include "runtime/formats/dag/values.h"
#include "runtime/simd/semiring.h"

namespace quartet::formats::dag {
namespace {

// More and taller windows see more of the matrix and more of its repeats, and cost more.
constexpr std::int64_t kWindows = 7;
constexpr std::int64_t kWindowRows = 8 * kSliceRows;
constexpr std::int64_t kWindowEntries = 1 << 15;
// The windows cover at most one row in this many, but for the first.
constexpr std::int64_t kSparsity = 32;
// The windows stand for rows up to this much longer than their own. Further entries are taken to be loose.
constexpr double kLengthSlack = 1.5;

// Times are in the nanoseconds of csr_time(), and were fitted with it.
constexpr double kRunPerRow = 0.3;
constexpr double kRunPerDiagonal = 3.5;
constexpr double kRunPerByte = 0.01;
constexpr double kRunPerLooseEntry = 0.6;
constexpr double kRunPerLooseRow = 4;

constexpr double kPackOnce = 5000;
constexpr double kPackPerRow = 6;
constexpr double kPackPerEntry = 2;
constexpr double kPackPerLooseEntry = 10;
constexpr double kPackPerByte = 0.3;

struct Tally {
  double rows = 0;
  double entries = 0;
  double diagonals = 0;
  double loose_entries = 0;
  double loose_rows = 0;
  double bytes = 0;

  void add_window(const MatrixView& matrix, std::int64_t first_row, std::int64_t end_row) {
    const Pattern pattern = pack_pattern(matrix, first_row, end_row, {0, matrix.columns - 1});
    const std::size_t value_bytes = simd::visit_scalar(matrix.scalar, [&]<class T>(T) {
      Values<T> values;
      values.pack(matrix, pattern);
      return values.bytes();
    });
    rows += static_cast<double>(pattern.rows);
    entries += static_cast<double>(matrix.offsets[end_row] - matrix.offsets[first_row]);
    diagonals += static_cast<double>(pattern.diagonal_uses);
    loose_entries += static_cast<double>(pattern.loose_columns.size());
    loose_rows += static_cast<double>(pattern.loose_rows.size());
    bytes += static_cast<double>(pattern.bytes() + value_bytes);
  }
};

// Whole slices, or none if one alone has too many entries.
std::int64_t window_end(const MatrixView& matrix, std::int64_t first_row) {
  std::int64_t end = first_row;
  while (end < std::min(matrix.rows, first_row + kWindowRows)) {
    const std::int64_t next = std::min<std::int64_t>(matrix.rows, end + kSliceRows);
    if (matrix.offsets[next] - matrix.offsets[first_row] > kWindowEntries) break;
    end = next;
  }
  return end;
}

Tally forecast(const MatrixView& matrix) {
  const std::int64_t windows = std::clamp<std::int64_t>(matrix.rows / (kWindowRows * kSparsity), 1, kWindows);
  const std::int64_t last_start = std::max<std::int64_t>(matrix.rows - kWindowRows, 0);
  Tally seen;
  for (std::int64_t k = 0; k < windows; ++k) {
    const std::int64_t first_row = last_start * (2 * k + 1) / (2 * windows);
    seen.add_window(matrix, first_row, window_end(matrix, first_row));
  }
  const auto entries = static_cast<double>(matrix.column.size());
  const auto rows = static_cast<double>(matrix.rows);
  const double scale =
      std::min(entries / std::max(seen.entries, 1.0), kLengthSlack * rows / std::max(seen.rows, 1.0));
  const double unseen = entries - scale * seen.entries;
  const auto loose_bytes = static_cast<double>(sizeof(std::uint32_t) + scalar_bytes(matrix.scalar));
  return {.rows = rows,
          .entries = entries,
          .diagonals = scale * seen.diagonals,
          .loose_entries = scale * seen.loose_entries + unseen,
          .loose_rows = scale * seen.loose_rows,
          .bytes = scale * seen.bytes + unseen * loose_bytes};
}

}  // namespace

Cost estimate(const MatrixView& matrix, int /*threads*/) {
  const Survey sample = survey(matrix);
  const Tally all = forecast(matrix);
  const double work = all.rows * kRunPerRow + all.diagonals * kRunPerDiagonal + all.bytes * kRunPerByte +
                      all.loose_entries * kRunPerLooseEntry + all.loose_rows * kRunPerLooseRow;
  const double run = product_time(matrix, work, all.bytes) + miss_time(matrix, sample);
  const double pack = kPackOnce + all.rows * kPackPerRow + all.entries * kPackPerEntry +
                      all.loose_entries * kPackPerLooseEntry + all.bytes * kPackPerByte;
  const double csr = csr_time(matrix, sample);
  return {.pack = pack / csr, .run = run / csr, .bytes = static_cast<std::size_t>(all.bytes)};
}

}  // namespace quartet::formats::dag
