// A power-law graph with its hot columns first, and each row's entries in that order. The lanes of a long row
// then read neighbouring elements of the source, and a GPU fetches those together.
#pragma once

#include <vector>

#include "runtime/formats/column_order.h"

namespace quartet::formats::slices {

class Ranking {
 public:
  // Empty unless it pays.
  Ranking(const MatrixView& matrix, const Team& team);

  std::span<const std::uint32_t> order() const { return order_.span(); }
  std::size_t bytes() const { return order_.bytes() + ranks_.bytes() + places_.bytes(); }

  // The matrix as it is to be packed. Any values that must move go to `values`.
  MatrixView apply(MatrixView matrix, const Team& team, simd::Buffer<std::byte>& values) const;

 private:
  simd::Buffer<std::uint32_t> order_;
  simd::Buffer<std::uint32_t> ranks_, places_;  // of each entry: its column's, and where in its row it was
};

}  // namespace quartet::formats::slices
