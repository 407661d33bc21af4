// All of a part that does not depend on its values.
#pragma once

#include <algorithm>
#include <vector>

#include "runtime/formats/dag/slicer.h"

namespace quartet::formats::dag {

struct Pattern {
  std::int64_t first_row = 0;
  std::size_t rows = 0;
  std::int64_t main_offset = 0;  // of the main diagonal
  detail::Span readable;
  std::vector<Slice> slices;
  std::vector<Diagonal> diagonals;
  std::vector<LooseStart> loose_starts;  // of each strip, then the totals
  std::vector<LooseRow> loose_rows;
  std::vector<std::uint32_t> loose_columns;
  // Read only when values are packed.
  std::vector<std::uint32_t> first_place;  // of each slice
  std::vector<Place> placements;
  std::size_t diagonal_uses = 0;  // summed over the slices

  std::int64_t first_row_of(std::size_t slice) const {
    return first_row + static_cast<std::int64_t>(slice * kSliceRows);
  }
  std::size_t rows_of(std::size_t slice) const { return std::min(kSliceRows, rows - slice * kSliceRows); }
  std::span<const Diagonal> diagonals_of(std::size_t slice) const {
    return std::span(diagonals).subspan(slices[slice].first_diagonal, slices[slice].diagonals);
  }
  std::size_t bytes() const;
};

// Of the rows [first_row, end_row). A kernel will load only the source elements of `readable`.
Pattern pack_pattern(const MatrixView& matrix, std::int64_t first_row, std::int64_t end_row,
                     detail::Span readable);

}  // namespace quartet::formats::dag
