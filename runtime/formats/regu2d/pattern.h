// All of a packed matrix but its values.
#pragma once

#include <memory>
#include <memory_resource>
#include <vector>

#include "runtime/formats/column_order.h"
#include "runtime/formats/regu2d/partition.h"

namespace quartet::formats::regu2d {

struct Pattern {
  Features features;
  ColumnOrder order;
  std::vector<Strip> strips;
  std::int64_t slots = 0;
  std::size_t bytes = 0;
  // What the strips point into, one for each part.
  std::vector<std::unique_ptr<std::pmr::monotonic_buffer_resource>> arenas;
};

Pattern pack_pattern(const MatrixView& matrix, const Tuning& tuning, const StripPartition& partition,
                     const Team& team);

// The columns of the strip's entries that are in no quad, or their ranks if the source is reordered.
std::span<const std::uint32_t> block_columns(const MatrixView& matrix, const ColumnOrder& order,
                                             const Strip& strip, simd::Buffer<std::uint32_t>& scratch);

}  // namespace quartet::formats::regu2d
