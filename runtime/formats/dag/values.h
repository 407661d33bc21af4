// A part's values, deduplicated apart from its pattern.
#pragma once

#include <vector>

#include "runtime/formats/dag/line_banks.h"
#include "runtime/formats/dag/partial_sums.h"
#include "runtime/formats/dag/pattern.h"

namespace quartet::formats::dag {

template <class T>
struct Values {
  std::vector<SliceValues> slices;  // empty if the matrix has no values
  std::vector<T> scalars;
  std::vector<std::uint32_t> line_numbers;
  LineBanks<T> lines;
  std::vector<T> loose;
  // Empty unless some entries have partners.
  std::vector<std::uint32_t> first_pair_mask;  // of each slice
  std::vector<LaneMask> pair_masks;
  PartialSums<T> partial_sums;

  // Replaces the contents, and uses their memory again.
  void pack(const MatrixView& matrix, const Pattern& pattern);
  std::size_t bytes() const;
};

}  // namespace quartet::formats::dag
