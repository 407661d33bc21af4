// Hot columns first: on a power-law graph, most entries then read a few cache lines of the source.
#pragma once

#include "runtime/formats/format.h"
#include "runtime/simd/buffer.h"

namespace quartet::formats {

// Empty where columns keep their numbers.
struct ColumnOrder {
  simd::Buffer<std::uint32_t> column;  // the columns in use, by rank
  simd::Buffer<std::uint32_t> rank;    // the rank of each column in use

  bool empty() const { return column.size() == 0; }
  std::size_t bytes() const { return column.bytes() + rank.bytes(); }
};

// Ranks the columns by the logarithm of their degree, keeping the order of those that tie. Empty if the
// degrees are too even, or the entries too few, to repay reordering the source before each product.
ColumnOrder hot_columns_first(const MatrixView& matrix, const Team& team);

}  // namespace quartet::formats
