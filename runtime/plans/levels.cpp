#include "runtime/plans/levels.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "runtime/simd/buffer.h"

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
// Rows that are inspected at a time.
constexpr long kBatchRows = 1024;
// Each thread finds the levels of a *segment* of the rows, which must have this much work. The pipeline runs
// empty between segments.
constexpr long kSegmentWork = 1 << 19, kMostSegments = 4;
// Rows whose touches are sampled for the size of an element.
constexpr long kProbeRows = 64;
// The history may have this many cells, and more for each unit of work.
constexpr std::size_t kFreeCells = 1 << 16;
constexpr std::size_t kCellsPerWork = 1;

// The levels that last used an element, numbered through all blocks, from 1.
struct Cell {
  std::int32_t written = 0;
  std::int32_t writer = -1;  // its row
  // The latest reads in the last three blocks that read it. Any others are done when the third is.
  std::array<std::int32_t, 3> read = {};
};

// The hull of some writes, which has a cell for each element.
struct Zone {
  Extent extent;
  int shift = 0;
  std::size_t first_cell = 0;

  std::size_t cell_of(Address byte) const { return first_cell + ((byte - extent.begin) >> shift); }
  std::size_t end_cell() const { return cell_of(extent.end) + 1; }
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
  for (const Extent& hull : hulls)
    zones.push_back(
        {hull, std::countr_zero(alignment | hull.begin), zones.empty() ? 0 : zones.back().end_cell()});
  return zones;
}

// A *sheet* is consecutive rows, such as a plane of a grid, whose first rows need little of the sheet before.
// A *chain* is rows that each need the one before, such as a line. If each sheet is cut into as many blocks
// as there are threads, or a multiple, a thread reads mostly what it has written itself.
class Sheets {
 public:
  // So many rows must start afresh, as one that depends on nothing may be a mere boundary.
  static constexpr long kFreshRows = 32;

  Sheets(long first_row, long row_work, long work, LevelShape shape, int threads)
      : row_work_(row_work),
        least_rows_(std::max(work / kSheetsWanted, kLeastSheetWork) / row_work + 1),
        is_narrow_(shape == LevelShape::narrow),
        threads_(threads),
        first_row_(first_row) {}

  // Whether a sheet could start at `row`, as far as one row's latest writer tells.
  bool may_start(long row, long writer) const {
    return row - first_row_ >= least_rows_ && 3 * (writer - first_row_) < row - first_row_;
  }

  // The new sheet is taken to be like the last.
  void start(long row) {
    rows_ = row - std::exchange(first_row_, row);
    const long work = rows_ * row_work_;
    // In order, a block cannot start until the one before has ended, which would leave a third thread idle.
    blocks_ = is_narrow_ ? (threads_ == 2 ? 2 : 1) : threads_ * (work / (threads_ * kAmpleBlockWork) + 1);
    cuts_chains_ = chains_ < kLeastChains * blocks_;
    if (!is_narrow_ && (cuts_chains_ || work < threads_ * kLeastBlockWork)) blocks_ = 0;
    chains_ = 0;
    block_ = 1;
  }

  // False while blocks must be found in another way.
  bool give_blocks(long row) const {
    return is_narrow_ || (blocks_ > 0 && 2 * (row - first_row_) < 3 * rows_);
  }

  // Counts a row. True if it starts a block within the sheet.
  bool cuts_at(long row, long writer) {
    const bool starts_chain = writer != row - 1;
    chains_ += starts_chain ? 1 : 0;
    if (block_ >= blocks_ || (row - first_row_) * blocks_ < rows_ * block_ || !(starts_chain || cuts_chains_))
      return false;
    ++block_;
    return true;
  }

 private:
  // With less work, the first lines of a plane would pass for sheets.
  static constexpr long kSheetsWanted = 4096, kLeastSheetWork = 1 << 12;
  static constexpr long kLeastChains = 6;  // in a block, for levels that hide the latency of a row

  long row_work_, least_rows_;
  bool is_narrow_;
  long threads_;
  long first_row_, rows_ = 0, chains_ = 0;
  long blocks_ = 0, block_ = 0;
  bool cuts_chains_ = false;
};

// Finds the levels of a segment as if it were all of the loop. Until a block ends, each of its levels is a
// step.
class LevelFinder {
 public:
  // Its rows are put in order in `rows`, which has room for those of all segments.
  LevelFinder(const Loop& loop, AccessSet followed, std::span<const Zone> zones, long work, LevelShape shape,
              const Sheets& sheets, std::span<std::int32_t> rows)
      : loop_(loop),
        followed_(followed),
        zones_(zones),
        is_narrow_(shape == LevelShape::narrow),
        row_work_(work / loop.rows.count + 1),
        block_work_(std::clamp(work / kBlocksWanted, kLeastBlockWork, kAmpleBlockWork)),
        sheets_(sheets),
        cells_(zones.empty() ? 0 : zones.back().end_cell()),
        rows_(rows) {
    std::ranges::fill(cells_.span(), Cell());
  }

  // With no rows, and no last step to mark the end.
  Levels find(Range segment) {
    levels_.blocks.push_back({static_cast<std::int32_t>(segment.first), 0});
    for (long first = segment.first; first < segment.end; first += kBatchRows) {
      collect_touches({first, std::min(first + kBatchRows + Sheets::kFreshRows, segment.end)});
      for (long k = 0; k < std::min(kBatchRows, segment.end - first); ++k) {
        Needs needs = find_needs(k);
        if (starts_block(first + k, k, needs)) {
          end_block();
          needs = find_needs(k);
        }
        place(first + k, k, needs);
      }
    }
    end_block();
    return std::move(levels_);
  }

 private:
  // Of one row: its level in the open block, and the latest levels of the block before and of any earlier
  // one. Like those in a cell, these two are numbered through all blocks, from 1.
  struct Needs {
    std::int32_t level = 0, near = 0, far = 0;
    std::int32_t links = 0;
    std::int32_t writer = -1;  // the latest row whose result it uses
  };
  struct Level {
    std::int32_t rows = 0;
    long touches = 0;
    Needs needs;
  };

  std::span<const Touch> touches_of(long k) const {
    return {touches_.data() + first_touches_[k], touches_.data() + first_touches_[k + 1]};
  }

  void collect_touches(Range batch) {
    touches_.clear();
    first_touches_.assign(1, 0);
    const auto add = [&](int access, Extent run) {
      for (const Zone& zone : zones_) {
        if (!run.overlaps(zone.extent)) continue;
        Touch& touch = touches_.emplace_back();
        touch.cells = {&cells_[zone.cell_of(std::max(run.begin, zone.extent.begin))],
                       &cells_[zone.cell_of(std::min(run.end, zone.extent.end) - 1)] + 1};
        touch.writes = writes(loop_.accesses[access]);
      }
    };
    for_each_run_by_row(loop_, followed_, batch, add, [&] { first_touches_.push_back(touches_.size()); });
  }

  Needs find_needs(long k) const {
    Needs needs;
    const std::int32_t open = first_level_, previous = previous_first_level_;
    const auto follow = [&](std::int32_t level) {
      needs.level = std::max(needs.level, level - open);
      needs.near = std::max(needs.near, level > previous && level <= open ? level : 0);
      needs.far = std::max(needs.far, level <= previous ? level : 0);
    };
    for (const Touch& touch : touches_of(k)) {
      for (const Cell& cell : touch.cells) {
        follow(cell.written);
        needs.writer = std::max(needs.writer, cell.writer);
        needs.links += cell.written > previous ? 1 : 0;
        if (touch.writes) std::ranges::for_each(cell.read, follow);
      }
    }
    return needs;
  }

  // A block is best ended where a chain of rows does, as at the end of a line of a grid.
  bool is_wide_enough(std::int32_t next_level) const {
    const long rows = std::ssize(row_levels_), work = rows * row_work_;
    const long enough = std::max(block_work_, kLevelWork * std::ssize(open_levels_));
    return work >= enough && (next_level <= row_levels_.back() / 2 || work > 2 * enough);
  }

  bool starts_sheet(long row, long k, long writer) const {
    if (!sheets_.may_start(row, writer)) return false;
    const long end = std::min(k + Sheets::kFreshRows, std::ssize(first_touches_) - 1);
    while (++k < end && sheets_.may_start(row, find_needs(k).writer)) {
    }
    return k == end;
  }

  // The row is the k-th of its batch.
  bool starts_block(long row, long k, Needs needs) {
    const bool is_fresh = starts_sheet(row, k, needs.writer);
    if (is_fresh) sheets_.start(row);
    const bool is_cut = sheets_.cuts_at(row, needs.writer) || is_fresh;
    if (row_levels_.empty()) return false;
    if (!is_narrow_ && std::ssize(row_levels_) >= kMostBlockRows) return true;
    return sheets_.give_blocks(row) ? is_cut : is_wide_enough(needs.level);
  }

  void place(long row, long k, Needs needs) {
    if (!row_levels_.empty() && needs.level == row_levels_.back() + 1) ++levels_.chained_rows;
    // A wide block should start when the one before is half done, so a row that needs its later half comes
    // later.
    needs.level = is_narrow_ ? static_cast<std::int32_t>(open_levels_.size())
                             : std::max(needs.level, needs.near - previous_middle_level_);
    const std::int32_t open = first_level_, level = open + needs.level + 1;
    for (const Touch& touch : touches_of(k)) {
      for (Cell& cell : touch.cells) {
        if (touch.writes) {
          cell.written = level;
          cell.writer = static_cast<std::int32_t>(row);
        } else if (cell.read[0] > open) {
          cell.read[0] = std::max(cell.read[0], level);
        } else {
          cell.read = {level, cell.read[0], cell.read[1]};
        }
      }
    }
    row_levels_.push_back(needs.level);
    if (!is_narrow_) row_links_.push_back(needs.links);
    while (needs.level >= std::ssize(open_levels_)) open_levels_.emplace_back();
    Level& own = open_levels_[needs.level];
    ++own.rows;
    for (const Touch& touch : touches_of(k)) own.touches += std::ssize(touch.cells);
    own.needs = {0, std::max(own.needs.near, needs.near), std::max(own.needs.far, needs.far),
                 own.needs.links + needs.links};
  }

  // Joins the open block's levels until they have enough work.
  void add_steps() {
    const Levels::Block block = levels_.blocks.back();
    const long least_rows = kStepWork / row_work_ + 1;
    std::vector<std::int32_t> waits;
    std::int32_t row = block.first_row;
    for (const auto& [rows, touches, needs] : open_levels_) {
      if (waits.empty() || row - levels_.steps.back().first >= least_rows)
        levels_.steps.push_back({row, 0, 0, 0});
      Levels::Step& step = levels_.steps.back();
      if (needs.near > 0) step.wait = std::max(step.wait, waits_[needs.near - previous_first_level_ - 1]);
      step.far_wait = std::max(step.far_wait, needs.far);
      step.depth += rows > 0 ? 1 : 0;
      step.touches += touches;
      step.links += needs.links;
      row += rows;
      waits.push_back(static_cast<std::int32_t>(levels_.steps.size()));
    }
    waits_ = std::move(waits);
    levels_.steps.back().wait = block.first_step;
    for (Levels::Step& step : std::span(levels_.steps).subspan(block.first_step))
      step.far_wait = static_cast<std::int32_t>(std::ranges::lower_bound(first_levels_, step.far_wait) -
                                                first_levels_.begin());
    levels_.blocks.push_back({row, static_cast<std::int32_t>(levels_.steps.size())});
  }

  // Afterwards each level's `rows` is where its rows end.
  void list_rows(std::int32_t first_row) {
    std::int32_t row = first_row;
    for (Level& level : open_levels_) row += std::exchange(level.rows, row);
    row = first_row;
    for (const std::int32_t level : row_levels_) rows_[open_levels_[level].rows++] = row++;
    if (is_narrow_) return;
    // With rows of equal length together, the branches that end them are predicted.
    const auto links_of = [&](std::int32_t own) { return row_links_[own - first_row]; };
    auto start = rows_.begin() + first_row;
    for (const Level& level : open_levels_) {
      const std::ranges::subrange rows(std::exchange(start, rows_.begin() + level.rows),
                                       rows_.begin() + level.rows);
      if (!std::ranges::is_sorted(rows, {}, links_of))
        std::ranges::sort(rows, {}, [&](std::int32_t own) { return std::pair(links_of(own), own); });
    }
  }

  void end_block() {
    const std::int32_t first_row = levels_.blocks.back().first_row;
    add_steps();
    list_rows(first_row);
    const auto middle = std::ranges::lower_bound(
        open_levels_, std::midpoint(first_row, levels_.blocks.back().first_row), {}, &Level::rows);
    previous_middle_level_ = first_level_ + static_cast<std::int32_t>(middle - open_levels_.begin()) + 1;
    previous_first_level_ = first_level_;
    first_level_ += static_cast<std::int32_t>(open_levels_.size());
    first_levels_.push_back(first_level_);
    open_levels_.clear();
    row_levels_.clear();
    row_links_.clear();
  }

  const Loop& loop_;
  AccessSet followed_;
  std::span<const Zone> zones_;
  bool is_narrow_;
  long row_work_, block_work_;
  Sheets sheets_;
  simd::Buffer<Cell> cells_;
  std::span<std::int32_t> rows_;
  Levels levels_;
  std::vector<std::int32_t> first_levels_ = {0};  // of each block: how many come before it
  std::int32_t first_level_ = 0, previous_first_level_ = 0, previous_middle_level_ = 0;
  std::vector<std::int32_t> waits_;  // for each level of the block before
  // Of the open block.
  std::vector<Level> open_levels_;
  std::vector<std::int32_t> row_levels_, row_links_;
  // Of the batch, and where those of each of its rows start.
  std::vector<Touch> touches_;
  std::vector<std::size_t> first_touches_;
};

// It knows nothing of the rows before it, so it waits for them all.
void append(Levels& levels, const Levels& segment) {
  const auto steps = static_cast<std::int32_t>(levels.steps.size());
  if (!levels.blocks.empty()) levels.blocks.pop_back();
  const auto blocks = static_cast<std::int32_t>(levels.blocks.size());
  for (const Levels::Block& block : segment.blocks)
    levels.blocks.push_back({block.first_row, steps + block.first_step});
  for (Levels::Step step : segment.steps) {
    step.wait += step.wait > 0 ? steps : 0;
    step.far_wait += blocks;
    levels.steps.push_back(step);
  }
  levels.chained_rows += segment.chained_rows;
}

}  // namespace

bool seems_one_chain(const Loop& loop) {
  // Longer than a line of most grids.
  constexpr long kSampleRows = 4096, kRowsAtATime = 128;
  const AccessSet wanted = accesses_where(
      loop, [](const Access& access) { return access.role == Role::none && !access.is_unaliased; });
  const long first = loop.rows.count / 3, end = std::min(first + kSampleRows, loop.rows.count);
  std::array<std::vector<Extent>, 8> written;  // by the present row, and by those just before it
  bool is_chain = true, is_linked = false;
  long seen = 0;
  const auto add = [&](int access, Extent run) {
    if (writes(loop.accesses[access])) written[0].push_back(run);
    for (std::size_t k = 1; k < written.size() && !is_linked; ++k)
      is_linked = std::ranges::any_of(written[k], [&](Extent each) { return each.overlaps(run); });
  };
  const auto end_row = [&] {
    is_chain = is_chain && (++seen < std::ssize(written) || is_linked);
    is_linked = false;
    std::ranges::rotate(written, written.end() - 1);
    written[0].clear();
  };
  for (long row = first; row < end && is_chain; row += kRowsAtATime)
    for_each_run_by_row(loop, wanted, {row, std::min(row + kRowsAtATime, end)}, add, end_row);
  return is_chain;
}

std::optional<Levels> find_levels(const Loop& loop, const Hazards& hazards, const Footprint& footprint,
                                  long work, LevelShape shape, const Team& team) {
  const long rows = loop.rows.count;
  if (rows >= std::numeric_limits<std::int32_t>::max()) return std::nullopt;
  const AccessSet followed = accesses_of(hazards);
  const std::vector<Zone> zones = zones_of(loop, followed & accesses_where(loop, writes), footprint);
  if (!zones.empty() && zones.back().end_cell() > kFreeCells + kCellsPerWork * work) return std::nullopt;

  Levels levels;
  levels.rows.resize(rows);
  std::vector<Levels> segments(
      std::clamp(work / kSegmentWork, 1L, std::min<long>({team.threads(), kMostSegments, rows})));
  try_each(team, std::ssize(segments), [&](long k) {
    const Range own = share_of(rows, k, std::ssize(segments));
    const Sheets sheets(own.first, work / rows + 1, work, shape, team.threads());
    segments[k] = LevelFinder(loop, followed, zones, work, shape, sheets, levels.rows).find(own);
  });
  for (const Levels& segment : segments) append(levels, segment);
  levels.steps.push_back({static_cast<std::int32_t>(rows), 0, 0});
  return levels;
}

}  // namespace quartet::detail
