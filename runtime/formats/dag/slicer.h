// Finds the diagonals of one slice, and says where each of its entries goes.
#pragma once

#include <vector>

#include "quartet/inspector.h"
#include "quartet/layouts/dag.h"
#include "runtime/formats/format.h"

namespace quartet::formats::dag {

// A *run* is consecutive rows of which each is the one before, moved one column on. A *placement* lists a
// slice's runs: the number of rows, then, for each entry of the first row, its diagonal's number or kLoose.
// If the number of rows carries kLoose, all their entries are loose, and they need not be a run.
using Place = std::uint16_t;
inline constexpr Place kLoose = 1 << 15;

// Decodes the placement of `rows` rows. Calls `on_diagonal(number, lane, lanes, entry, stride)` for each
// piece of a diagonal, and `on_loose(lane, entry, end)` for loose entries, in the matrix's order.
template <class OnDiagonal, class OnLoose>
void follow(const Place* placement, const std::int64_t* offsets, std::size_t rows,
            const OnDiagonal& on_diagonal, const OnLoose& on_loose) {
  for (std::size_t lane = 0, end = 0; lane < rows; lane = end) {
    const Place header = *placement++;
    end = lane + header % kLoose;
    if (header >= kLoose) {
      for (; lane < end; ++lane) on_loose(lane, offsets[lane], offsets[lane + 1]);
      continue;
    }
    const std::int64_t length = offsets[lane + 1] - offsets[lane];
    bool has_loose = false;
    for (std::int64_t k = 0; k < length; ++k) {
      has_loose |= placement[k] == kLoose;
      if (placement[k] != kLoose) on_diagonal(placement[k], lane, end - lane, offsets[lane] + k, length);
    }
    for (; has_loose && lane < end; ++lane) {
      for (std::int64_t k = 0; k < length; ++k) {
        if (placement[k] == kLoose) on_loose(lane, offsets[lane] + k, offsets[lane] + k + 1);
      }
    }
    placement += length;
  }
}

// Whether a diagonal may start at this column.
inline bool is_readable(std::int64_t first_column, detail::Span readable) {
  return first_column >= readable.low && first_column + std::int64_t{kSliceRows} - 1 <= readable.high;
}

class Slicer {
 public:
  // No diagonal will reach outside the columns of `readable`.
  Slicer(const MatrixView& matrix, detail::Span readable) : matrix_(matrix), readable_(readable) {}

  void slice(std::int64_t first_row, std::size_t rows);

  // Of the latest slice.
  std::span<const Diagonal> diagonals() const { return diagonals_; }
  std::span<const Place> placement() const { return placement_; }

 private:
  struct Run {
    std::size_t lane, rows;
    std::span<const std::uint32_t> columns;  // of its first row
  };
  struct Candidate {
    std::int64_t offset;
    LaneMask live;
    Place number;
  };

  void find_runs();
  void nominate();
  Place candidate_at(std::int64_t offset);
  void elect();
  void place();

  const MatrixView& matrix_;
  detail::Span readable_;
  std::int64_t first_row_ = 0;
  std::vector<Run> runs_;
  std::vector<Candidate> candidates_;
  std::vector<Place> by_offset_;  // a hash table of candidates
  std::vector<Place> nominees_;   // the candidate of each entry of each run's first row
  std::vector<Place> elected_;
  std::vector<Diagonal> diagonals_;
  std::vector<Place> placement_;
};

}  // namespace quartet::formats::dag
