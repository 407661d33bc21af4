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
// A *quad* is kQuad entries in consecutive columns, which one load serves. A row's quads may be taken out
// first. They follow the blocks, row by row, with one index each and no padding. Rows with the most come
// first.
#pragma once

#include <cstdint>

#include "quartet/layouts/flat.h"

namespace quartet::formats::regu2d {

// The same for every instruction set: a narrower one takes several vectors to a step.
inline constexpr std::uint32_t kLanes = 8;
inline constexpr std::uint32_t kQuad = 4;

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

// std::span, which generated code may not have.
template <class T>
struct Array {
  const T* begin() const { return data; }
  const T* end() const { return data + size; }

  const T* data = nullptr;
  std::size_t size = 0;
};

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
  Array<QuadRun> runs;
  Array<NarrowIndex> rows;
  Array<std::uint32_t> columns;  // the first of each quad, counted from the matrix's
  // Only packing reads these: the first entry of each quad, counted from the strip's and in the matrix's
  // order, and where each of `rows` starts among them.
  Array<std::uint32_t> entries;
  const std::uint32_t* starts = nullptr;
};

// Each array runs through all of the blocks, in the order in which the kernel reads it.
struct Strip {
  std::int64_t first_row = 0;
  std::int64_t end_row = 0;
  std::int64_t first_slot = 0;  // among all strips' values
  std::int64_t slots = 0;       // of its blocks
  bool first_block_has_all_rows = false;
  Array<Block> blocks;
  Array<Run> runs;
  Array<std::uint8_t> live_lanes;  // for each padded step of a group
  Array<std::byte> rows;           // an index for each segment
  Array<std::byte> columns;        // an index for each slot, then kLookAhead zeros
  // Columns of the source to prefetch for the next strip, kNewLinesPerGroup after each group.
  Array<std::uint32_t> upcoming;
  // For each segment, where it starts once the strip's entries are sorted by block. Only packing reads it.
  const std::uint32_t* starts = nullptr;
  Quads quads;

  std::int64_t first_quad_slot() const { return first_slot + slots; }
  // On a whole step, so that the next strip's values are aligned.
  std::int64_t end_slot() const {
    const auto values = static_cast<std::uint32_t>(quads.entries.size) * kQuad;
    return first_quad_slot() + values + padding_after(values);
  }
};

// One strip.
struct Arrays {
  static constexpr Layout kLayout = Layout::regu2d;

  template <class T, class Visit>
  QUARTET_DEVICE_INLINE void for_each_entry(const Visit& visit) const {
    const Run* run = strip.runs.data;
    const std::uint8_t* live_lanes = strip.live_lanes.data;
    std::size_t segment = 0, slot = 0;
    for (const Block& block : strip.blocks) {
      for (std::uint32_t number = 0; number < block.group_runs + block.left_over_runs; ++number, ++run) {
        const bool is_group = number < block.group_runs;
        const std::size_t steps = is_group ? run->longest : 1;
        for (std::uint32_t k = 0; k < run->count; ++k, segment += is_group ? kLanes : 1) {
          // A left-over segment is read as one long step.
          for (std::size_t step = 0; step < steps; ++step) {
            const std::uint32_t live = live_in(*run, is_group, step, live_lanes);
            visit_step<T>(block, segment, is_group, slot, live, visit);
            slot += std::size_t{live} + padding_after(live);
          }
        }
      }
    }
    visit_quads<T>(slot, visit);
  }

  QUARTET_DEVICE_INLINE static std::uint32_t live_in(const Run& run, bool is_group, std::size_t step,
                                                     const std::uint8_t*& live_lanes) {
    if (!is_group) return run.longest;
    return step < run.shortest ? kLanes : *live_lanes++;
  }

  template <class T, class Visit>
  QUARTET_DEVICE_INLINE void visit_step(const Block& block, std::size_t segment, bool is_group,
                                        std::size_t slot, std::uint32_t live, const Visit& visit) const {
    for (std::size_t lane = 0; lane < live; ++lane) {
      visit(index(strip.rows, is_group ? segment + lane : segment),
            long{block.first_column} + index(strip.columns, slot + lane),
            [&] { return value<T>(slot + lane); });
    }
  }

  template <class T, class Visit>
  QUARTET_DEVICE_INLINE void visit_quads(std::size_t slot, const Visit& visit) const {
    const NarrowIndex* row = strip.quads.rows.data;
    const std::uint32_t* column = strip.quads.columns.data;
    for (const QuadRun quads : strip.quads.runs) {
      for (const NarrowIndex* const end = row + quads.rows; row != end; ++row, column += quads.quads) {
        for (std::uint32_t k = 0; k < quads.quads * kQuad; ++k, ++slot)
          visit(*row, long{column[k / kQuad]} + k % kQuad, [&] { return value<T>(slot); });
      }
    }
  }

  QUARTET_DEVICE_INLINE std::uint32_t index(Array<std::byte> indices, std::size_t k) const {
    return has_narrow_indices ? reinterpret_cast<const NarrowIndex*>(indices.data)[k]
                              : reinterpret_cast<const WideIndex*>(indices.data)[k];
  }

  template <class T>
  QUARTET_DEVICE_INLINE T value(std::size_t slot) const {
    slot += static_cast<std::size_t>(strip.first_slot);
    if (coding == Coding::whole) return static_cast<const T*>(values)[slot];
    if (coding == Coding::single) return static_cast<T>(static_cast<const float*>(values)[slot]);
    return static_cast<const T*>(
        table)[coding == Coding::table ? static_cast<const std::uint8_t*>(values)[slot] : 0];
  }

  Strip strip;
  bool has_narrow_indices;
  Coding coding;
  const void *values, *table;
};

}  // namespace quartet::formats::regu2d
