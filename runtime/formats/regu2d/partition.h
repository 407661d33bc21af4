// Adaptive 2D partitioning: divides the rows into parts and strips, and one strip at a time into blocks.
#pragma once

#include <span>
#include <vector>

#include "quartet/layouts/regu2d.h"
#include "runtime/formats/regu2d/tuning.h"

namespace quartet::formats::regu2d {

// Parts have equal work. A strip has under 2^32 entries. Throws std::bad_alloc if one row alone has more.
StripPartition balance(std::span<const std::int64_t> offsets, const Tuning& tuning, int parts);

// Holds scratch space for one thread. Its time for a strip grows with the strip's entries, not its width.
class Partitioner {
 public:
  explicit Partitioner(std::int64_t matrix_columns) : chunks_(matrix_columns / kChunkColumns + 1) {}

  // The blocks, left to right, of a strip whose entries have these columns. Their runs are not yet counted.
  std::vector<Block> partition(std::span<const std::uint32_t> columns, std::int64_t rows,
                               const Tuning& tuning);

  // Begins a stable sort by block. Then call place() for each of the strip's entries in turn.
  void begin_sort(std::span<const Block> blocks);
  std::uint32_t place(std::uint32_t column) { return next_place_[block_of_chunk_[column / kChunkColumns]]++; }

 private:
  std::vector<Block> occupied_chunks(std::span<const std::uint32_t> columns);

  std::size_t chunks_;
  std::vector<std::uint32_t> entries_in_chunk_;  // all zero between calls
  std::vector<std::uint32_t> block_of_chunk_;
  std::vector<std::uint32_t> next_place_;
};

}  // namespace quartet::formats::regu2d
