// Adaptive 2D partitioning: cuts one strip at a time into blocks, and sorts its entries by block.
#pragma once

#include <span>
#include <vector>

#include "runtime/formats/regu2d/layout.h"
#include "runtime/formats/regu2d/tuning.h"

namespace quartet::formats::regu2d {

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
