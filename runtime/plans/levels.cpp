#include "runtime/plans/levels.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

namespace quartet::detail {
namespace {

// A block may end once its levels average this much work, in entries, which hides the latency of a row. Wider
// levels make the next block start later, and spread over more cache lines.
constexpr long kLevelWork = 64;
// A step's levels have at least this much work together. More saves calls, and makes the next block wait
// longer.
constexpr long kStepWork = 1024;
// It also needs this share of the whole work, within limits. Larger blocks wait for each other less often,
// but have more near entries and fall out of the cache.
constexpr long kBlocksWanted = 64, kLeastBlockWork = 1 << 13, kAmpleBlockWork = 1 << 16;
constexpr long kMostBlockRows = 1 << 14;
// Rows whose touches are sampled for the size of an element.
constexpr long kProbeRows = 64;
// The history may have this many cells, and more for each unit of work.
constexpr std::size_t kFreeCells = 1 << 16;
constexpr std::size_t kCellsPerWork = 1;

// The steps that last used an element, each as its number plus one.
struct Cell {
  std::int32_t written = 0;
  // The latest reads in the last three blocks that read it. Any others are done when the third is.
  std::array<std::int32_t, 3> read = {};
};

// A cell for each element of the hull of some writes.
struct Zone {
  Extent extent;
  int shift = 0;
  std::vector<Cell> cells = {};
};

struct Touch {
  std::span<Cell> cells;
  bool writes;
};

std::vector<Zone> zones_of(const Loop& loop, AccessSet written, const Footprint& footprint) {
  std::vector<Extent> hulls;
  for_each_access(written, [&](int access) { hulls.push_back(footprint.whole(access)); });
  sort_and_join(hulls);
  // Cells that prove too coarse only add dependences.
  Address alignment = 2 * sizeof(double);
  for (long row = 0; row < std::min(loop.rows.count, kProbeRows); ++row) {
    for_each_run(loop, written, {row, row + 1},
                 [&](int /*access*/, Extent run) { alignment |= run.begin | run.end; });
  }
  std::vector<Zone> zones;
  zones.reserve(hulls.size());
  for (const Extent& hull : hulls) zones.push_back({hull, std::countr_zero(alignment | hull.begin)});
  return zones;
}

// Joins the steps of each block, which are single levels so far, until they have this many rows.
void join_steps(Levels& levels, long least_rows) {
  std::vector<Levels::Step> joined;
  std::vector<std::int32_t> renumbered(levels.steps.size());  // by step number plus one, as waits are
  for (long block = 0; block < levels.block_count(); ++block) {
    const Range steps = levels.steps_of(block);
    for (long step = steps.first; step < steps.end; ++step) {
      const Levels::Step& level = levels.steps[step];
      if (step == steps.first || level.first - joined.back().first >= least_rows)
        joined.push_back({level.first, 0, 0, 0, 0});
      Levels::Step& own = joined.back();
      own = {own.first, std::max(own.wait, renumbered[level.wait]), std::max(own.far_wait, level.far_wait),
             own.depth + (levels.rows_of_step(step).empty() ? 0 : 1), own.links + level.links};
      renumbered[step + 1] = static_cast<std::int32_t>(joined.size());
    }
  }
  for (Levels::Block& block : levels.blocks) block.first_step = renumbered[block.first_step];
  joined.push_back(levels.steps.back());
  levels.steps = std::move(joined);
}

class LevelFinder {
 public:
  LevelFinder(const Loop& loop, AccessSet followed, std::vector<Zone> zones, long work)
      : loop_(loop),
        followed_(followed),
        zones_(std::move(zones)),
        row_work_(work / loop.rows.count + 1),
        block_work_(std::clamp(work / kBlocksWanted, kLeastBlockWork, kAmpleBlockWork)) {}

  Levels find() {
    levels_.rows.resize(loop_.rows.count);
    levels_.blocks.push_back({0, 0});
    for (std::int32_t row = 0; row < loop_.rows.count; ++row) {
      collect_touches(row);
      Needs needs = find_needs();
      if (block_should_end(needs.level)) {
        end_block();
        needs = find_needs();
      }
      place(needs);
    }
    end_block();
    levels_.steps.push_back({static_cast<std::int32_t>(loop_.rows.count), 0, 0});
    join_steps(levels_, kStepWork / row_work_ + 1);
    return std::move(levels_);
  }

 private:
  // Of one row: its level in the open block, and the latest steps of the block before and of any earlier one.
  struct Needs {
    std::int32_t level = 0, near = 0, far = 0;
    std::int32_t links = 0;
  };

  std::int32_t first_step() const { return levels_.blocks.back().first_step; }

  void collect_touches(long row) {
    touches_.clear();
    for_each_run(loop_, followed_, {row, row + 1}, [&](int access, Extent run) {
      for (Zone& zone : zones_) {
        if (!run.overlaps(zone.extent)) continue;
        const auto cell = [&](Address byte) { return &zone.cells[(byte - zone.extent.begin) >> zone.shift]; };
        touches_.push_back(
            {{cell(std::max(run.begin, zone.extent.begin)), cell(std::min(run.end, zone.extent.end) - 1) + 1},
             writes(loop_.accesses[access])});
      }
    });
  }

  Needs find_needs() const {
    Needs needs;
    const std::int32_t open = first_step(), previous = previous_first_step_;
    const auto follow = [&](std::int32_t step) {
      needs.level = std::max(needs.level, step - open);
      needs.near = std::max(needs.near, step > previous && step <= open ? step : 0);
      needs.far = std::max(needs.far, step <= previous ? step : 0);
    };
    for (const Touch& touch : touches_) {
      for (const Cell& cell : touch.cells) {
        follow(cell.written);
        needs.links += cell.written > previous ? 1 : 0;
        if (touch.writes) std::ranges::for_each(cell.read, follow);
      }
    }
    return needs;
  }

  // A block is best ended where a chain of rows does, as at the end of a line of a grid.
  bool block_should_end(std::int32_t next_level) const {
    const long rows = std::ssize(row_levels_), work = rows * row_work_;
    if (rows >= kMostBlockRows) return true;
    const long enough = std::max(block_work_, kLevelWork * std::ssize(open_steps_));
    return work >= enough && (next_level <= row_levels_.back() / 2 || work > 2 * enough);
  }

  void place(Needs needs) {
    if (!row_levels_.empty() && needs.level == row_levels_.back() + 1) ++levels_.chained_rows;
    // This block should start when the one before is half done, so a row that needs its later half comes
    // later.
    needs.level = std::max(needs.level, needs.near - previous_middle_step_);
    const std::int32_t step = first_step() + needs.level + 1;
    for (const Touch& touch : touches_) {
      for (Cell& cell : touch.cells) {
        if (touch.writes) {
          cell.written = step;
        } else if (cell.read[0] > first_step()) {
          cell.read[0] = std::max(cell.read[0], step);
        } else {
          cell.read = {step, cell.read[0], cell.read[1]};
        }
      }
    }
    row_levels_.push_back(needs.level);
    row_links_.push_back(needs.links);
    if (needs.level >= std::ssize(open_steps_)) open_steps_.resize(needs.level + 1, {0, 0, 0});
    // Until the block ends, `first` counts the step's rows, and `far_wait` is a step.
    Levels::Step& own = open_steps_[needs.level];
    own = {own.first + 1, std::max(own.wait, needs.near), std::max(own.far_wait, needs.far), 1,
           own.links + needs.links};
  }

  void end_block() {
    const Levels::Block block = levels_.blocks.back();
    open_steps_.back().wait = block.first_step;
    std::int32_t next_row = block.first_row;
    for (Levels::Step& step : open_steps_) {
      next_row += std::exchange(step.first, next_row);
      step.far_wait = static_cast<std::int32_t>(
          std::ranges::lower_bound(levels_.blocks, step.far_wait, {}, &Levels::Block::first_step) -
          levels_.blocks.begin());
      levels_.steps.push_back(step);
    }
    std::int32_t row = block.first_row;
    for (const std::int32_t level : row_levels_) levels_.rows[open_steps_[level].first++] = row++;
    // With rows of equal length together, the branches that end them are predicted.
    const auto links_of = [&](std::int32_t own) { return row_links_[own - block.first_row]; };
    auto level_start = levels_.rows.begin() + block.first_row;
    for (const Levels::Step& level : open_steps_) {
      const std::ranges::subrange rows(std::exchange(level_start, levels_.rows.begin() + level.first),
                                       levels_.rows.begin() + level.first);
      if (!std::ranges::is_sorted(rows, {}, links_of))
        std::ranges::sort(rows, {}, [&](std::int32_t row) { return std::pair(links_of(row), row); });
    }
    previous_first_step_ = block.first_step;
    const auto middle =
        std::ranges::lower_bound(open_steps_, std::midpoint(block.first_row, row), {}, &Levels::Step::first);
    previous_middle_step_ = block.first_step + static_cast<std::int32_t>(middle - open_steps_.begin()) + 1;
    levels_.blocks.push_back({row, static_cast<std::int32_t>(levels_.steps.size())});
    open_steps_.clear();
    row_levels_.clear();
    row_links_.clear();
  }

  const Loop& loop_;
  AccessSet followed_;
  std::vector<Zone> zones_;
  long row_work_, block_work_;
  Levels levels_;
  std::int32_t previous_first_step_ = 0, previous_middle_step_ = 0;
  std::vector<Levels::Step> open_steps_;
  std::vector<std::int32_t> row_levels_, row_links_;  // in the open block
  std::vector<Touch> touches_;                        // of the row in hand
};

}  // namespace

std::optional<Levels> find_levels(const Loop& loop, const Hazards& hazards, const Footprint& footprint,
                                  long work) {
  if (loop.rows.count >= std::numeric_limits<std::int32_t>::max()) return std::nullopt;
  const AccessSet followed = accesses_of(hazards);
  std::vector<Zone> zones = zones_of(loop, followed & accesses_where(loop, writes), footprint);
  for (Zone& zone : zones) {
    const std::size_t cells = (zone.extent.bytes() >> zone.shift) + 1;
    if (cells > kFreeCells + kCellsPerWork * work) return std::nullopt;
    zone.cells.resize(cells);
  }
  return LevelFinder(loop, followed, std::move(zones), work).find();
}

}  // namespace quartet::detail
