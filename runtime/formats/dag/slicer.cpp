#include "runtime/formats/dag/slicer.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace quartet::formats::dag {
namespace {

// A diagonal costs the same however few of its lanes are live. With fewer than this, loose entries are
// faster.
constexpr int kLeastLive = 8;
// Longer rows are loose, so that a Place can number all the entries of a slice.
constexpr std::size_t kLongestRow = kLoose / kSliceRows - 1;

bool is_next(std::span<const std::uint32_t> before, std::span<const std::uint32_t> row) {
  return std::ranges::equal(before, row,
                            [](std::int64_t above, std::int64_t column) { return above + 1 == column; });
}

}  // namespace

void Slicer::slice(std::int64_t first_row, std::size_t rows) {
  first_row_ = first_row;
  diagonals_.clear();
  if (rows == kSliceRows) {
    find_runs();
    nominate();
    elect();
  }
  if (diagonals_.empty()) {
    placement_.assign(1, static_cast<Place>(rows | kLoose));
  } else {
    place();
  }
}

void Slicer::find_runs() {
  runs_.clear();
  const std::int64_t* offsets = &matrix_.offsets[first_row_];
  std::span<const std::uint32_t> before;
  for (std::size_t lane = 0; lane < kSliceRows; ++lane) {
    const auto row = matrix_.column.subspan(offsets[lane], offsets[lane + 1] - offsets[lane]);
    if (lane > 0 && is_next(before, row)) {
      ++runs_.back().rows;
    } else {
      runs_.push_back({lane, 1, row});
    }
    before = row;
  }
}

void Slicer::nominate() {
  std::size_t entries = 0;
  for (const Run& run : runs_) entries += std::min(run.columns.size(), kLongestRow);
  by_offset_.assign(std::bit_ceil(4 * entries), kLoose);
  candidates_.clear();
  nominees_.clear();
  for (const Run& run : runs_) {
    if (run.columns.size() > kLongestRow) continue;
    const LaneMask lanes = kAllLanes >> (kSliceRows - run.rows) << run.lane;
    const std::int64_t row = first_row_ + static_cast<std::int64_t>(run.lane);
    for (const std::uint32_t column : run.columns) {
      const Place candidate = candidate_at(column - row);
      LaneMask& live = candidates_[candidate].live;
      const bool is_duplicate = (live & lanes) != 0;
      nominees_.push_back(is_duplicate ? kLoose : candidate);
      live |= lanes;
    }
  }
}

Place Slicer::candidate_at(std::int64_t offset) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const std::size_t wrap = by_offset_.size() - 1;
  std::size_t slot = offset * kGoldenRatio >> std::countl_zero(wrap);
  for (; by_offset_[slot] != kLoose; slot = (slot + 1) & wrap) {
    if (candidates_[by_offset_[slot]].offset == offset) return by_offset_[slot];
  }
  by_offset_[slot] = static_cast<Place>(candidates_.size());
  candidates_.push_back({offset, 0, kLoose});
  return by_offset_[slot];
}

void Slicer::elect() {
  elected_.clear();
  for (std::size_t k = 0; k < candidates_.size(); ++k) {
    const auto [offset, live, number] = candidates_[k];
    // Most candidates of an irregular slice have one lane.
    if ((live & (live - 1)) == 0 || std::popcount(live) < kLeastLive) continue;
    if (is_readable(first_row_ + offset, readable_) && std::in_range<std::int32_t>(offset))
      elected_.push_back(static_cast<Place>(k));
  }
  std::ranges::sort(elected_, {}, [&](Place k) { return candidates_[k].offset; });
  for (auto k = elected_.rbegin(); k != elected_.rend(); ++k) {
    Candidate& candidate = candidates_[*k];
    candidate.number = static_cast<Place>(diagonals_.size());
    diagonals_.push_back({static_cast<std::int32_t>(candidate.offset), candidate.live});
  }
}

void Slicer::place() {
  placement_.clear();
  const Place* nominee = nominees_.data();
  for (const Run& run : runs_) {
    const bool is_listed = run.columns.size() <= kLongestRow;
    placement_.push_back(static_cast<Place>(is_listed ? run.rows : run.rows | kLoose));
    if (!is_listed) continue;
    for (const Place* end = nominee + run.columns.size(); nominee != end; ++nominee) {
      placement_.push_back(*nominee == kLoose ? kLoose : candidates_[*nominee].number);
    }
  }
}

}  // namespace quartet::formats::dag
