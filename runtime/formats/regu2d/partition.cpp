#include "runtime/formats/regu2d/partition.h"

#include <algorithm>
#include <utility>

namespace quartet::formats::regu2d {
namespace {

Block enclosing_block(std::span<const std::uint32_t> columns) {
  std::uint32_t first = UINT32_MAX;
  std::uint32_t last = 0;
  for (const std::uint32_t column : columns) {
    first = std::min(first, column);
    last = std::max(last, column);
  }
  return {.first_column = first, .last_column = last, .entries = static_cast<std::uint32_t>(columns.size())};
}

// A block takes in the next chunk while it has fewer entries than `threshold` and narrow indices reach.
std::vector<Block> merge(std::span<const Block> chunks, std::int64_t threshold) {
  std::vector<Block> blocks = {chunks.front()};
  for (const Block& chunk : chunks.subspan(1)) {
    Block& block = blocks.back();
    if (block.entries < threshold && chunk.last_column - block.first_column < kNarrowSpan) {
      block.last_column = chunk.last_column;
      block.entries += chunk.entries;
    } else {
      blocks.push_back(chunk);
    }
  }
  return blocks;
}

}  // namespace

std::vector<Block> Partitioner::partition(std::span<const std::uint32_t> columns, std::int64_t rows,
                                          const Tuning& tuning) {
  if (columns.empty()) return {};
  const Block whole = enclosing_block(columns);
  const std::int64_t threshold = tuning.merge_below * rows;
  const bool all_merge = whole.entries < threshold && whole.last_column - whole.first_column < kNarrowSpan;
  if (all_merge || !tuning.features.partitioning) return {whole};
  return merge(occupied_chunks(columns), threshold);
}

std::vector<Block> Partitioner::occupied_chunks(std::span<const std::uint32_t> columns) {
  entries_in_chunk_.resize(chunks_);
  std::vector<Block> chunks;
  for (const std::uint32_t column : columns) {
    if (entries_in_chunk_[column / kChunkColumns]++ != 0) continue;
    const std::uint32_t first = column - column % kChunkColumns;
    chunks.push_back({.first_column = first, .last_column = first + (kChunkColumns - 1)});
  }
  std::ranges::sort(chunks, {}, &Block::first_column);
  for (Block& chunk : chunks) {
    chunk.entries = std::exchange(entries_in_chunk_[chunk.first_column / kChunkColumns], 0);
  }
  return chunks;
}

void Partitioner::begin_sort(std::span<const Block> blocks) {
  block_of_chunk_.resize(chunks_);
  next_place_.clear();
  std::uint32_t place = 0;
  for (const Block& block : blocks) {
    std::fill(block_of_chunk_.begin() + block.first_column / kChunkColumns,
              block_of_chunk_.begin() + block.last_column / kChunkColumns + 1, next_place_.size());
    next_place_.push_back(place);
    place += block.entries;
  }
}

}  // namespace quartet::formats::regu2d
