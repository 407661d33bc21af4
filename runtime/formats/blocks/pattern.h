// All of a part but its values.
#pragma once

#include <memory_resource>
#include <vector>

#include "quartet/layouts/blocks.h"
#include "runtime/formats/blocks/tuning.h"
#include "runtime/simd/buffer.h"
#include "runtime/support/parts.h"

namespace quartet::formats::blocks {

// Each array runs through all strips, in the order in which it is read.
struct Pattern {
  std::vector<Start> starts;  // of each strip, then the totals
  std::vector<Run> runs;
  // For each node its row, followed, if it has one row, by the indices of its mirrored pieces.
  std::pmr::vector<NarrowIndex> narrow{&simd::aligned_memory()};
  // The indices of all other pieces.
  std::pmr::vector<std::uint32_t> wide{&simd::aligned_memory()};
  // Columns of the source to prefetch for the next strip, one with each node or group.
  std::vector<std::uint32_t> upcoming;
  // Read only when values are packed: the first entry of each piece, and after a mirrored one that of its
  // partner. They count from the strip's first entry.
  std::pmr::vector<std::uint32_t> origins{&simd::aligned_memory()};
  std::int64_t diagonal = 0;
  std::size_t reach = 0;  // the most rows between partners

  std::size_t strips() const { return starts.size() - 1; }
  std::span<const Run> runs_of(std::size_t strip) const {
    return {runs.data() + starts[strip].run, runs.data() + starts[strip + 1].run};
  }
  std::size_t values() const { return starts.back().value.of.back(); }
  std::size_t bytes() const { return bytes_of(starts, runs, narrow, wide, upcoming, origins); }
};

void pack_pattern(const MatrixView& matrix, detail::Range rows, const Tuning& tuning, Pattern& pattern);

}  // namespace quartet::formats::blocks
