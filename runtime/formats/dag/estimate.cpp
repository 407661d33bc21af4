#include <algorithm>

#include "runtime/formats/cost_model.h"
#include "runtime/formats/dag/dag.h"
#include "runtime/formats/symmetry.h"

namespace quartet::formats::dag {
namespace {

// More and taller windows see more of the matrix and more of its repeats, and cost more.
constexpr std::int64_t kWindows = 11;
constexpr std::int64_t kWindowRows = 8 * kSliceRows;
constexpr std::int64_t kWindowEntries = 1 << 15;
constexpr std::int64_t kLeastWindowEntries = 1 << 11;
// The windows cover at most one entry in this many, but each has a slice.
constexpr std::int64_t kSparsity = 48;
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
  double line_bytes = 0;  // among them

  // Most partners lie outside a window, so it is packed as if it had none.
  void add_window(MatrixView matrix, std::int64_t first_row, std::int64_t end_row) {
    matrix.is_for_flattening = true;
    matrix.has_spare_values = false;
    const Pattern pattern = pack_pattern(matrix, first_row, end_row, {0, matrix.columns - 1});
    const std::size_t value_bytes = simd::visit_scalar(matrix.scalar, [&]<class T>(T) {
      Values<T> values;
      values.pack(matrix, pattern);
      line_bytes += static_cast<double>(values.lines.bytes());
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
std::int64_t window_end(const MatrixView& matrix, std::int64_t first_row, std::int64_t most_entries) {
  std::int64_t end = first_row;
  while (end < std::min(matrix.rows, first_row + kWindowRows)) {
    const std::int64_t next = std::min<std::int64_t>(matrix.rows, end + kSliceRows);
    if (matrix.offsets[next] - matrix.offsets[first_row] > (end == first_row ? kWindowEntries : most_entries))
      break;
    end = next;
  }
  return end;
}

Tally forecast(const MatrixView& matrix) {
  const auto windows = static_cast<int>(
      std::clamp<std::int64_t>(std::ssize(matrix.column) / (kLeastWindowEntries * kSparsity), 1, kWindows));
  const std::int64_t last_start = std::max<std::int64_t>(matrix.rows - kWindowRows, 0);
  const std::int64_t most_entries =
      std::min(std::ssize(matrix.column) / (kSparsity * windows), kWindowEntries);
  Tally seen;
  for (int k = 0; k < windows; ++k) {
    const std::int64_t first_row =
        std::min(last_start, first_row_of_part(matrix.offsets, 0, 2 * k + 1, 2 * windows));
    seen.add_window(matrix, first_row, window_end(matrix, first_row, most_entries));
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
          .bytes = scale * seen.bytes + unseen * loose_bytes,
          .line_bytes = scale * seen.line_bytes};
}

}  // namespace

Cost estimate(const MatrixView& matrix, int threads) {
  const Survey sample = survey(matrix);
  Tally all = forecast(matrix);
  const double saved_bytes = all.line_bytes * paired_share(matrix, threads) / 2;
  const double work = all.rows * kRunPerRow + all.diagonals * kRunPerDiagonal + all.bytes * kRunPerByte +
                      all.loose_entries * kRunPerLooseEntry + all.loose_rows * kRunPerLooseRow;
  // A mirrored line saves the memory's time, not the processor's.
  all.bytes -= saved_bytes;
  const double run = product_time(matrix, work, all.bytes) + miss_time(matrix, sample);
  const double pack = kPackOnce + all.rows * kPackPerRow + all.entries * kPackPerEntry +
                      all.loose_entries * kPackPerLooseEntry + all.bytes * kPackPerByte;
  return relative_cost(matrix, sample, pack, run, all.bytes);
}

}  // namespace quartet::formats::dag
