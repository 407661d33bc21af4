// Regu2D (Fei and Zhang, ICPP 2021), as it lies in memory.
//
// A strip of rows is cut into *chunks* of kChunkColumns columns, and neighbouring chunks that hold few
// entries are merged into one *block*. The entries of one row in one block are a *segment*. A block's
// segments are sorted longest first, and kLanes neighbours of nearly equal length form a *group*, stored one
// lane each. The others are *left over*, and stored across the lanes. A *step* is kLanes *slots*, each a
// column index and a value:
//
//            a group (drawn with 4 lanes)        a left-over segment
//   step 0   a0 b0 c0 d0                         e0 e1 e2 e3
//   step 1   a1 b1 c1 d1                         e4 e5 .. ..
//   step 2   a2 b2 .. ..   2 live lanes
//
// Padding (..) repeats its segment's first entry, so it is safe to load, and is masked out of the sum.
//
// A row's quads (see survey.h) may be taken out first. They follow the blocks, row by row, with one index
// each and no padding. Rows with the most quads come first.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/formats/survey.h"

namespace quartet::formats::regu2d {

// The same for every instruction set: a narrower one takes several vectors to a step.
inline constexpr std::uint32_t kLanes = 8;

// Rows count from their strip's first and columns from their block's first, so a pair takes 32 bits.
using NarrowIndex = std::uint16_t;
using WideIndex = std::uint32_t;
inline constexpr std::uint32_t kNarrowSpan = 1U << 16;
inline constexpr std::uint32_t kChunkColumns = 1U << 12;

inline constexpr std::uint32_t kLookAhead = 48;
// A band moves on by one cache line for each group of rows; the second is for entries outside it.
inline constexpr std::uint32_t kNewLinesPerGroup = 2;

// The slots that fill up the last step of a left-over segment.
constexpr std::uint32_t padding_after(std::uint32_t length) { return (kLanes - length % kLanes) % kLanes; }

// Consecutive groups of one shape, or left-over segments of one length. They take the same branches.
struct Run {
  std::uint32_t count;
  std::uint32_t shortest;
  std::uint32_t longest;
};

struct Block {
  std::uint32_t first_column = 0;
  std::uint32_t last_column = 0;
  std::uint32_t entries = 0;
  // Its runs are these many of groups, then these many of left-over segments.
  std::uint32_t group_runs = 0;
  std::uint32_t left_over_runs = 0;
  // Its entries are too thinly spread to find the source in cache. Segments of one length are then in the
  // order of their columns, not their rows, and the kernel prefetches kLookAhead slots ahead.
  bool cold = false;
  // The rows of each group follow one another, as where all have one length. Their results are stored as
  // vectors.
  bool has_consecutive_rows = false;
};

// Consecutive rows of `Quads` that have equally many.
struct QuadRun {
  std::uint32_t rows;
  std::uint32_t quads;
};

struct Quads {
  std::span<const QuadRun> runs;
  const NarrowIndex* rows = nullptr;
  const std::uint32_t* columns = nullptr;  // the first of each quad, counted from the matrix's
  // Only packing reads these: the first entry of each quad, counted from the strip's and in the matrix's
  // order, and where each of `rows` starts among them.
  std::span<const std::uint32_t> entries;
  const std::uint32_t* starts = nullptr;
};

// Each array runs through all of the blocks, in the order in which the kernel reads it.
struct Strip {
  std::int64_t first_row = 0;
  std::int64_t end_row = 0;
  std::int64_t first_slot = 0;  // among all strips' values
  std::int64_t slots = 0;       // of its blocks
  bool first_block_has_all_rows = false;
  std::span<const Block> blocks;
  const Run* runs = nullptr;
  const std::uint8_t* live_lanes = nullptr;  // for each padded step of a group
  const void* rows = nullptr;                // an index for each segment
  const void* columns = nullptr;             // an index for each slot, then kLookAhead zeros
  // Columns of the source to prefetch for the next strip, kNewLinesPerGroup after each group.
  std::span<const std::uint32_t> upcoming;
  // For each segment, where it starts once the strip's entries are sorted by block. Only packing reads it.
  const std::uint32_t* starts = nullptr;
  Quads quads;

  std::int64_t first_quad_slot() const { return first_slot + slots; }
  // On a whole step, so that the next strip's values are aligned.
  std::int64_t end_slot() const {
    const auto values = static_cast<std::uint32_t>(quads.entries.size()) * kQuad;
    return first_quad_slot() + values + padding_after(values);
  }
};

}  // namespace quartet::formats::regu2d
