#include "runtime/formats/regu2d/arrangement.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace quartet::formats::regu2d {
namespace {

// More buckets sort more finely, but spread a counting sort's writes over more cache lines.
constexpr std::size_t kMostBuckets = 1024;

bool are_consecutive(std::span<const Segment> segments) {
  const auto has_gap = [](const Segment& one, const Segment& next) { return one.row + 1 != next.row; };
  return std::ranges::adjacent_find(segments, has_gap) == segments.end();
}

}  // namespace

void Arranger::begin_strip() {
  arrangement_.runs.clear();
  arrangement_.live_lanes.clear();
  arrangement_.segments.clear();
  arrangement_.slots = 0;
}

void Arranger::add_block(std::span<const Segment> segments, Block& block) {
  if (!tuning_.features.arrangement) {
    for (const Segment& segment : segments) add_left_over(segment, block.left_over_runs);
    return;
  }
  sort_longest_first(block.cold ? sort_by_column(segments, block) : segments);
  score_suffixes();
  left_over_.clear();
  block.has_consecutive_rows = true;
  for (std::size_t at = 0; at < sorted_.size();) {
    if (best_[at] == best_[at + 1]) {
      left_over_.push_back(sorted_[at++]);
    } else {
      const auto group = std::span(sorted_).subspan(at, kLanes);
      add_group(group, block.group_runs);
      block.has_consecutive_rows = block.has_consecutive_rows && are_consecutive(group);
      at += kLanes;
    }
  }
  for (const Segment& segment : left_over_) add_left_over(segment, block.left_over_runs);
}

template <class Bucket>
void Arranger::counting_sort(std::span<const Segment> segments, std::size_t buckets, const Bucket& bucket,
                             std::vector<Segment>& sorted) {
  bucket_ends_.assign(buckets, 0);
  for (const Segment& segment : segments) ++bucket_ends_[bucket(segment)];
  std::exclusive_scan(bucket_ends_.begin(), bucket_ends_.end(), bucket_ends_.begin(), 0U);
  sorted.resize(segments.size());
  for (const Segment& segment : segments) sorted[bucket_ends_[bucket(segment)]++] = segment;
}

// Roughly, which is enough for neighbours to share pages and cache lines of the source.
std::span<const Segment> Arranger::sort_by_column(std::span<const Segment> segments, const Block& block) {
  const std::uint64_t last = block.last_column - block.first_column;
  const auto shift = std::bit_width(last / std::min(segments.size(), kMostBuckets));
  const auto bucket = [shift](const Segment& segment) { return std::uint64_t{segment.column} >> shift; };
  counting_sort(segments, (last >> shift) + 1, bucket, by_column_);
  return by_column_;
}

// Segments of one length keep their order, but for the few longest, which share the first bucket.
const std::vector<Segment>& Arranger::sort_longest_first(std::span<const Segment> segments) {
  const auto longest = static_cast<std::uint32_t>(std::min(segments.size(), kMostBuckets));
  const auto bucket = [longest](const Segment& segment) {
    return longest - std::min(segment.length, longest);
  };
  counting_sort(segments, longest + 1, bucket, sorted_);
  std::ranges::sort(std::span(sorted_).first(bucket_ends_[0]), {},
                    [](const Segment& segment) { return std::pair(~segment.length, segment.row); });
  return sorted_;
}

// The dynamic programme. best_[i] scores the segments from i on: segment i is either left over, or starts a
// group with the kLanes - 1 after it.
void Arranger::score_suffixes() {
  const std::int64_t count = std::ssize(sorted_);
  best_.assign(count + 1, 0);
  Score best = 0;
  for (std::int64_t at = count - kLanes; at >= 0; --at) {
    const std::uint32_t longest = sorted_[at].length;
    if (longest - sorted_[at + kLanes - 1].length <= tuning_.length_spread) {
      best = std::max(best, best_[at + kLanes] + kGroupScore - longest);
    }
    best_[at] = best;
  }
}

void Arranger::add_group(std::span<const Segment> group, std::uint32_t& runs) {
  const std::uint32_t longest = group.front().length;
  const std::uint32_t shortest = group.back().length;
  extend_run(shortest, longest, runs);
  for (std::uint32_t step = shortest; step < longest; ++step) {
    const auto live =
        std::ranges::count_if(group, [step](const Segment& lane) { return lane.length > step; });
    arrangement_.live_lanes.push_back(static_cast<std::uint8_t>(live));
  }
  arrangement_.segments.insert(arrangement_.segments.end(), group.begin(), group.end());
  arrangement_.slots += std::int64_t{longest} * kLanes;
}

void Arranger::add_left_over(const Segment& segment, std::uint32_t& runs) {
  extend_run(segment.length, segment.length, runs);
  arrangement_.segments.push_back(segment);
  arrangement_.slots += std::int64_t{segment.length} + padding_after(segment.length);
}

void Arranger::extend_run(std::uint32_t shortest, std::uint32_t longest, std::uint32_t& runs) {
  std::vector<Run>& all = arrangement_.runs;
  if (runs == 0 || all.back().shortest != shortest || all.back().longest != longest) {
    all.push_back({.count = 0, .shortest = shortest, .longest = longest});
    ++runs;
  }
  ++all.back().count;
}

}  // namespace quartet::formats::regu2d
