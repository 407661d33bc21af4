#include "runtime/formats/slices/slicing.h"

#include <limits>

#include "runtime/formats/dag/pool.h"
#include "runtime/support/parts.h"

namespace quartet::formats::slices {
namespace {

static_assert(std::endian::native == std::endian::little, "a wide column is stored as two narrow ones");

// Threads slice this many rows at a time. It does not depend on their number, so neither does the layout.
constexpr std::int64_t kPartRows = std::int64_t{1} << 15;
// What a slice costs beyond its steps, in steps. A higher figure gives fewer slices, with more padding.
constexpr int kSliceOverhead = 1;
// The bytes that a lane moves for a diagonal with values of its own, and for a step.
constexpr std::int64_t kDiagonalBytes = 8, kStepBytes = 12;

class PartSlicer {
 public:
  PartSlicer(const MatrixView& matrix, Slicing& part, std::size_t rows = kPartRows)
      : matrix_(matrix),
        part_(part),
        diagonals_(part.diagonals, rows / kLanes + 1),
        placements_(part.placements, rows / kLanes + 1) {}

  void run(std::int64_t first, std::int64_t end, bool seeks_diagonals) {
    std::int64_t unsliced = first;
    for (std::int64_t row = first; seeks_diagonals && row + kLanes <= end; row += kLanes) {
      const int loose_steps = find_diagonals(row);
      if (loose_steps < 0) continue;
      add_irregular(unsliced, row);
      add_diagonals(row, loose_steps);
      unsliced = row + kLanes;
    }
    add_irregular(unsliced, end);
  }

 private:
  std::int64_t length(std::int64_t row) const { return matrix_.offsets[row + 1] - matrix_.offsets[row]; }

  // Returns the steps that the other entries need, or -1 if diagonals do not pay.
  int find_diagonals(std::int64_t row) {
    const std::int64_t entries = matrix_.offsets[row + kLanes] - matrix_.offsets[row];
    if (entries > std::int64_t{kLanes} * (kMostDiagonals + kMostSteps)) return -1;
    slicer_.slice(row, kLanes);
    const std::int64_t diagonals = std::ssize(slicer_.diagonals());
    if (diagonals == 0 || diagonals > kMostDiagonals) return -1;
    std::array<std::int64_t, kLanes> loose = {};
    dag::follow(
        slicer_.placement().data(), &matrix_.offsets[row], kLanes, [](auto... /*on_diagonal*/) {},
        [&](std::size_t lane, std::int64_t entry, std::int64_t end) { loose[lane] += end - entry; });
    const std::int64_t steps = std::ranges::max(loose);
    const bool pays = (diagonals * kDiagonalBytes + steps * kStepBytes) * kLanes <= entries * kStepBytes;
    return pays && steps <= kMostSteps ? static_cast<int>(steps) : -1;
  }

  void add_diagonals(std::int64_t row, int steps) {
    Slice slice = blank(row, ~0U, steps, 1);
    slice.diagonals = static_cast<std::uint8_t>(slicer_.diagonals().size());
    slice.first_diagonal = diagonals_.intern(slicer_.diagonals());
    add({.slice = slice, .row = row, .placement = placements_.intern(slicer_.placement())});
  }

  void add_irregular(std::int64_t row, std::int64_t end) {
    while (row < end) {
      if (length(row) > kPieceEntries) {
        add_pieces(row++);
      } else {
        const Slice slice = fullest_slice(row, end);
        add({slice, row});
        row += std::popcount(slice.heads);
      }
    }
  }

  // Tries each number of steps, with as many rows as then fit. A row counts as an entry.
  Slice fullest_slice(std::int64_t first, std::int64_t end) const {
    Slice best = {};
    std::int64_t best_work = 0;
    for (int steps = 1; steps <= kMostSteps; ++steps) {
      std::uint32_t heads = 0;
      std::int64_t row = first, used = 0, widest = 0;
      for (; row < end && used + lanes_for(length(row), steps) <= kLanes; ++row) {
        const std::int64_t lanes = lanes_for(length(row), steps);
        heads |= 1U << used;
        used += lanes;
        widest = std::max(widest, lanes);
      }
      const std::int64_t work = matrix_.offsets[row] - matrix_.offsets[first] + row - first;
      if (work * (best.steps + kSliceOverhead) > best_work * (steps + kSliceOverhead)) {
        best = blank(first, heads, work == row - first ? 0 : steps, widest);
        best_work = work;
      }
      if (widest == 1 && (used == kLanes || row == end)) break;
    }
    return best;
  }

  void add_pieces(std::int64_t row) {
    Slice whole = blank(row, 1, 0, kLanes);
    whole.flags = Slice::kSumsPieces;
    whole.first_column = part_.pieces;
    for (std::int64_t entry = matrix_.offsets[row]; entry < matrix_.offsets[row + 1];
         entry += kPieceEntries) {
      const std::int64_t entries = std::min(kPieceEntries, matrix_.offsets[row + 1] - entry);
      add({blank(part_.pieces++, 1, static_cast<int>(lanes_for(entries, kLanes)), kLanes), row, entry});
      ++whole.first_value;
    }
    add({whole, row});
  }

  static Slice blank(std::int64_t row, std::uint32_t heads, int steps, std::int64_t widest) {
    Slice slice = {};
    slice.first_row = static_cast<std::uint32_t>(row);
    slice.heads = heads;
    slice.steps = static_cast<std::uint8_t>(steps);
    slice.widest = static_cast<std::uint8_t>(widest);
    return slice;
  }

  void add(Origin origin) {
    if (origin.slice.steps > 0) add_columns(origin);
    part_.origins.push_back(origin);
  }

  // They count from the slice's lowest, so that the highest number is free to mark padding.
  void add_columns(Origin& origin) const {
    Slice& slice = origin.slice;
    std::array<std::int64_t, kPieceEntries> storage;
    const std::span slots = std::span(storage).first(std::size_t{slice.steps} * kLanes);
    std::ranges::fill(slots, -1);
    detail::Span used;
    for_each_slot(
        matrix_, origin, part_.placements, [](auto... /*on_diagonal*/) {},
        [&](std::size_t step, std::size_t lane, std::int64_t entry) {
          used.add(slots[step * kLanes + lane] = matrix_.column[entry]);
        });
    if (used.high - used.low == UINT32_MAX) throw std::bad_array_new_length();

    const bool is_narrow = used.high - used.low < UINT16_MAX;
    if (is_narrow) slice.flags |= Slice::kNarrow;
    slice.first_column = static_cast<std::uint32_t>(part_.columns.size() / kLanes);
    slice.lowest_column = static_cast<std::uint32_t>(used.low);
    for (const std::int64_t column : slots) {
      const std::int64_t stored = column < 0 ? column : column - used.low;
      part_.columns.push_back(static_cast<std::uint16_t>(stored));
      if (!is_narrow) part_.columns.push_back(static_cast<std::uint16_t>(stored >> 16));
    }
  }

  const MatrixView& matrix_;
  Slicing& part_;
  // A dead lane loads nothing, so a diagonal may reach anywhere.
  dag::Slicer slicer_{matrix_, {std::numeric_limits<long>::min(), std::numeric_limits<long>::max()}};
  dag::Pool<Diagonal> diagonals_;
  dag::Pool<dag::Place> placements_;
};

void append(Slicing& whole, Slicing part) {
  for (Origin& origin : part.origins) {
    Slice& slice = origin.slice;
    const bool sums_pieces = (slice.flags & Slice::kSumsPieces) != 0;
    slice.first_column +=
        sums_pieces ? whole.pieces : static_cast<std::uint32_t>(whole.columns.size() / kLanes);
    slice.first_diagonal += static_cast<std::uint32_t>(whole.diagonals.size());
    if (origin.piece_entry >= 0) slice.first_row += whole.pieces;
    origin.placement += whole.placements.size();
    whole.origins.push_back(origin);
  }
  whole.pieces += part.pieces;
  whole.placements.insert(whole.placements.end(), part.placements.begin(), part.placements.end());
  whole.diagonals.insert(whole.diagonals.end(), part.diagonals.begin(), part.diagonals.end());
  whole.columns.insert(whole.columns.end(), part.columns.begin(), part.columns.end());
}

}  // namespace

Slicing find_slices(const MatrixView& matrix, const Team& team, bool seeks_diagonals) {
  std::vector<Slicing> parts((matrix.rows + kPartRows - 1) / kPartRows);
  try_each(team, std::ssize(parts), [&](std::int64_t part) {
    PartSlicer(matrix, parts[part])
        .run(part * kPartRows, std::min(matrix.rows, (part + 1) * kPartRows), seeks_diagonals);
  });

  std::size_t columns = 0;
  for (const Slicing& part : parts) columns += part.columns.size();
  if (matrix.rows > UINT32_MAX || columns / kLanes > UINT32_MAX) throw std::bad_array_new_length();
  Slicing whole;
  whole.columns.reserve(columns);
  for (Slicing& part : parts) append(whole, std::move(part));
  const auto is_piece = [](const Origin& origin) { return origin.piece_entry >= 0; };
  std::vector<Origin> pieces;
  std::ranges::copy_if(whole.origins, std::back_inserter(pieces), is_piece);
  std::erase_if(whole.origins, is_piece);
  whole.origins.insert(whole.origins.end(), pieces.begin(), pieces.end());
  return whole;
}

Slicing sample_slices(const MatrixView& matrix, std::int64_t first_row, std::int64_t end_row) {
  Slicing sample;
  PartSlicer(matrix, sample, end_row - first_row).run(first_row, end_row, true);
  return sample;
}

StripPartition partition_of(const Slicing& slicing, const MatrixView& matrix, int parts) {
  StripPartition partition;
  std::size_t next = 0;
  for (int part = 1; part <= parts; ++part, partition.end_part()) {
    const std::int64_t end = first_row_of_part(matrix.offsets, kRowWeight, part, parts);
    while (partition.strip_rows.back() < end) {
      next += kStripSlices;
      partition.strip_rows.push_back(next < slicing.row_slices() ? slicing.origins[next].row : matrix.rows);
    }
  }
  return partition;
}

}  // namespace quartet::formats::slices
