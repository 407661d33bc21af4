// A part's values, deduplicated apart from its pattern.
#pragma once

#include <vector>

#include "runtime/formats/dag/line_banks.h"
#include "runtime/formats/dag/pattern.h"

namespace quartet::formats::dag {

template <class T>
struct Values {
  std::vector<SliceValues> slices;  // empty if the matrix has no values
  std::vector<T> scalars;
  std::vector<std::uint32_t> line_numbers;
  LineBanks<T> lines;
  std::vector<T> loose;
  bool has_mirrors = false;

  // Replaces the contents, and uses their memory again.
  void pack(const MatrixView& matrix, const Pattern& pattern);
  std::size_t bytes() const;
};

}  // namespace quartet::formats::dag
