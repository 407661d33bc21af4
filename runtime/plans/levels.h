// The order in which a sweep's rows may run. Consecutive rows form *blocks*.
// In a block, each row goes to the first *level* after those of the rows that it depends on, so that the
// processor can overlap the rows of a level. A few levels form a *step*. Blocks are dealt to the threads in
// turn and run as a pipeline:
//
//   thread 0   [0 1 2 3 4 5]     [0 1 2 3 4 5]
//   thread 1       [0 1 2 3 4 5]     [0 1 2 3 4 5]
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/dependence/footprint.h"
#include "runtime/dependence/hazards.h"

namespace quartet::detail {

struct Levels {
  // Steps are numbered through all blocks. A wait of n lasts until step n - 1 is done; 0 is none.
  struct Step {
    std::int32_t first;  // in `rows`
    std::int32_t wait;   // for a step of the block before
    // For an earlier block, by its number plus one. A block's last step waits for the whole block before, so
    // all blocks up to that one are then done.
    std::int32_t far_wait;
    std::int32_t depth = 1;  // its levels
    long touches = 0;        // of elements that the loop writes, by which its entries are reckoned
    long links = 0;          // its reads of what this block or the one before has written
  };
  struct Block {
    std::int32_t first_row, first_step;
  };

  long block_count() const { return std::ssize(blocks) - 1; }
  Range rows_of_block(long block) const { return {blocks[block].first_row, blocks[block + 1].first_row}; }
  Range steps_of(long block) const { return {blocks[block].first_step, blocks[block + 1].first_step}; }
  std::span<const std::int32_t> rows_of_step(long step) const {
    return {rows.data() + steps[step].first, rows.data() + steps[step + 1].first};
  }
  std::size_t bytes() const {
    return blocks.size() * sizeof(Block) + steps.size() * sizeof(Step) + rows.size() * sizeof(rows[0]);
  }

  // Both have one more element, which marks the end.
  std::vector<Block> blocks;
  std::vector<Step> steps;
  std::vector<std::int32_t> rows;  // step by step, in an order that keeps every dependence
  long chained_rows = 0;           // that must wait for the row just before them
};

// Whether, in a sample, each row uses what one just before it has written. Then threads cannot share them.
bool seems_one_chain(const Loop& loop);

enum class LevelShape : std::uint8_t {
  // For a copy in their order. Blocks stay in cache, and levels are as wide as a block allows.
  wide,
  // For the user's arrays. Each row is a level of its own, as any other order defeats the prefetcher.
  narrow,
};

// Follows the true, anti and output dependences among the accesses of these hazards, whose whole footprints
// must have been measured. Nothing if that would take too much memory. `work` is in entries.
std::optional<Levels> find_levels(const Loop& loop, const Hazards& hazards, const Footprint& footprint,
                                  long work, LevelShape shape, const Team& team);

}  // namespace quartet::detail
