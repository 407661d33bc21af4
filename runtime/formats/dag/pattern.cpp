#include "runtime/formats/dag/pattern.h"

#include "runtime/formats/dag/pool.h"

namespace quartet::formats::dag {
namespace {

void mark_strip(Pattern& pattern) {
  pattern.loose_starts.push_back({pattern.loose_rows.size(), pattern.loose_columns.size()});
}

void add_loose(Pattern& pattern, std::size_t row_in_strip, std::span<const std::uint32_t> columns) {
  if (columns.empty()) return;
  std::vector<LooseRow>& rows = pattern.loose_rows;
  if (rows.size() == pattern.loose_starts.back().row || rows.back().row != row_in_strip) {
    rows.push_back({row_in_strip, 0});
  }
  rows.back().entries += columns.size();
  pattern.loose_columns.insert(pattern.loose_columns.end(), columns.begin(), columns.end());
}

}  // namespace

std::size_t Pattern::bytes() const {
  return bytes_of(slices, diagonals, loose_starts, loose_rows, loose_columns, first_place, placements);
}

Pattern pack_pattern(const MatrixView& matrix, std::int64_t first_row, std::int64_t end_row,
                     detail::Span readable) {
  Pattern pattern;
  pattern.first_row = first_row;
  pattern.rows = end_row - first_row;
  pattern.main_offset = matrix.diagonal;
  pattern.readable = readable;
  const std::size_t slices = (pattern.rows + kSliceRows - 1) / kSliceRows;
  pattern.slices.reserve(slices);
  pattern.first_place.reserve(slices);
  Pool diagonals(pattern.diagonals, slices);
  Pool placements(pattern.placements, slices);
  Slicer slicer(matrix, readable);
  for (std::size_t slice = 0; slice < slices; ++slice) {
    const std::size_t row_in_strip = slice * kSliceRows % kStripRows;
    if (row_in_strip == 0) mark_strip(pattern);
    slicer.slice(pattern.first_row_of(slice), pattern.rows_of(slice));
    const auto count = static_cast<std::uint32_t>(slicer.diagonals().size());
    pattern.slices.push_back({diagonals.intern(slicer.diagonals()), count});
    pattern.first_place.push_back(placements.intern(slicer.placement()));
    pattern.diagonal_uses += count;
    follow(
        slicer.placement().data(), &matrix.offsets[pattern.first_row_of(slice)], pattern.rows_of(slice),
        [](auto... /*piece*/) {},
        [&](std::size_t lane, std::int64_t entry, std::int64_t end) {
          add_loose(pattern, row_in_strip + lane, matrix.column.subspan(entry, end - entry));
        });
  }
  mark_strip(pattern);
  pattern.loose_rows.shrink_to_fit();
  pattern.loose_columns.shrink_to_fit();
  return pattern;
}

}  // namespace quartet::formats::dag
