// Regular arrangement: chooses the groups of each block of a strip.
#pragma once

#include <span>
#include <vector>

#include "quartet/layouts/regu2d.h"
#include "runtime/formats/regu2d/tuning.h"

namespace quartet::formats::regu2d {

struct Segment {
  std::uint32_t row;
  std::uint32_t start;
  std::uint32_t length;
  std::uint32_t column;  // its first entry's, counted from the block's; needed only if the block is cold
};

// The arrays of a Strip, growing block by block.
struct Arrangement {
  std::vector<Run> runs;
  std::vector<std::uint8_t> live_lanes;
  std::vector<Segment> segments;
  std::int64_t slots = 0;
};

// Holds scratch space for one thread.
class Arranger {
 public:
  explicit Arranger(const Tuning& tuning) : tuning_(tuning) {}

  void begin_strip();
  // Arranges the block's segments, none of them empty, and counts its runs.
  void add_block(std::span<const Segment> segments, Block& block);
  const Arrangement& arrangement() const { return arrangement_; }

  // The result lasts until the next call of this or add_block().
  const std::vector<Segment>& sort_longest_first(std::span<const Segment> segments);

 private:
  // Each group earns kGroupScore less its steps, so the most groups win, and among those the least padding.
  using Score = std::uint64_t;
  static constexpr Score kGroupScore = Score{1} << 33;

  template <class Bucket>
  void counting_sort(std::span<const Segment> segments, std::size_t buckets, const Bucket& bucket,
                     std::vector<Segment>& sorted);
  std::span<const Segment> sort_by_column(std::span<const Segment> segments, const Block& block);
  void score_suffixes();
  void add_group(std::span<const Segment> group, std::uint32_t& runs);
  void add_left_over(const Segment& segment, std::uint32_t& runs);
  void extend_run(std::uint32_t shortest, std::uint32_t longest, std::uint32_t& runs);

  Tuning tuning_;
  Arrangement arrangement_;
  std::vector<Segment> by_column_;
  std::vector<Segment> sorted_;
  std::vector<Segment> left_over_;
  std::vector<std::uint32_t> bucket_ends_;
  std::vector<Score> best_;
};

}  // namespace quartet::formats::regu2d
