#include "runtime/formats/regu2d/partition.h"

#include <algorithm>
#include <new>
#include <utility>

namespace quartet::formats::regu2d {
namespace {

using Offsets = std::span<const std::int64_t>;

// Bounds the scratch memory of a packing thread. Long rows make up for the rows that a strip then lacks.
constexpr std::int64_t kStripEntries = std::int64_t{1} << 21;

// Strips are of even height, since a short last one would use its share of the source poorly.
std::int64_t strip_end(Offsets offsets, std::int64_t begin, std::int64_t part_end, std::int64_t height) {
  const std::int64_t strips_left = (part_end - begin + height - 1) / height;
  const auto ends = offsets.subspan(begin + 1, (part_end - begin) / strips_left);
  const auto fitting = std::ranges::upper_bound(ends, offsets[begin] + kStripEntries) - ends.begin();
  if (ends.front() - offsets[begin] > UINT32_MAX) throw std::bad_array_new_length();
  return begin + std::max<std::int64_t>(fitting, 1);
}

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

StripPartition balance(Offsets offsets, const Tuning& tuning, int parts) {
  StripPartition partition;
  for (int part = 1; part <= parts; ++part) {
    const std::int64_t part_end = first_row_of_part(offsets, tuning.row_weight, part, parts);
    while (partition.strip_rows.back() < part_end) {
      partition.strip_rows.push_back(
          strip_end(offsets, partition.strip_rows.back(), part_end, tuning.strip_rows));
    }
    partition.end_part();
  }
  return partition;
}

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
