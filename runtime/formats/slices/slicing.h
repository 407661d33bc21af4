// Divides a matrix into the slices of quartet/layouts/slices.h. This is all the work on its pattern.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "quartet/layouts/slices.h"
#include "runtime/formats/dag/slicer.h"

namespace quartet::formats::slices {

// A warp that has many steps finishes long after the others; one that has few spends its time on the rest.
inline constexpr int kMostSteps = 32;
inline constexpr int kMostDiagonals = 128;
inline constexpr std::int64_t kPieceEntries = std::int64_t{kMostSteps} * kLanes;
// On the host. More make fewer calls, and take more of the first-level cache for their results.
inline constexpr std::size_t kStripSlices = 32;

// A slice that has no values yet, and where its entries are in the matrix.
struct Origin {
  Slice slice;
  std::int64_t row = 0;
  std::int64_t piece_entry = -1;  // the first, if the slice is a piece
  std::size_t placement = 0;      // if it has diagonals
};

struct Slicing {
  std::vector<Origin> origins;  // those of rows, in order, and then the pieces
  std::uint32_t pieces = 0;
  std::vector<dag::Place> placements;
  std::vector<Diagonal> diagonals;
  std::vector<std::uint16_t> columns;

  std::size_t row_slices() const { return origins.size() - pieces; }
  std::size_t bytes() const { return bytes_of(origins, placements, diagonals, columns); }
};

// Throws std::bad_alloc if 32 bits cannot number the rows, or the columns of one slice and its padding.
Slicing find_slices(const MatrixView& matrix, const Team& team, bool seeks_diagonals);
// Of some rows alone, for a forecast.
Slicing sample_slices(const MatrixView& matrix, std::int64_t first_row, std::int64_t end_row);

StripPartition partition_of(const Slicing& slicing, const MatrixView& matrix, int parts);

constexpr std::int64_t lanes_for(std::int64_t entries, int steps) {
  return entries <= steps ? 1 : (entries + steps - 1) / steps;
}

// Calls `on_diagonal(number, lane, entry)` or `on_step(step, lane, entry)` for each of a slice's entries.
template <class OnDiagonal, class OnStep>
void for_each_slot(const MatrixView& matrix, const Origin& origin, const std::vector<dag::Place>& placements,
                   const OnDiagonal& on_diagonal, const OnStep& on_step) {
  const Slice& slice = origin.slice;
  const std::int64_t* const offsets = &matrix.offsets[origin.row];
  const auto deal = [&](std::int64_t entry, std::int64_t end, std::size_t first_lane, std::size_t lanes) {
    for (std::size_t step = 0; entry < end; ++step) {
      for (std::size_t lane = 0; lane < lanes && entry < end; ++lane)
        on_step(step, first_lane + lane, entry++);
    }
  };
  if (origin.piece_entry >= 0) {
    deal(origin.piece_entry, std::min(origin.piece_entry + kPieceEntries, offsets[1]), 0, kLanes);
  } else if (slice.diagonals > 0) {
    std::array<std::size_t, kLanes> taken = {};
    dag::follow(
        &placements[origin.placement], offsets, kLanes,
        [&](std::size_t number, std::size_t lane, std::size_t lanes, std::int64_t entry,
            std::int64_t stride) {
          for (; lanes > 0; --lanes, entry += stride) on_diagonal(number, lane++, entry);
        },
        [&](std::size_t lane, std::int64_t entry, std::int64_t end) {
          for (; entry < end; ++entry) on_step(taken[lane]++, lane, entry);
        });
  } else if (slice.steps > 0) {
    const std::int64_t* row = offsets;
    for (std::uint32_t heads = slice.heads; heads != 0; heads &= heads - 1, ++row)
      deal(row[0], row[1], std::countr_zero(heads), lanes_for(row[1] - row[0], slice.steps));
  }
}

}  // namespace quartet::formats::slices
