// A part's values, deduplicated apart from its pattern.
#pragma once

#include <memory_resource>
#include <vector>

#include "runtime/formats/dag/pattern.h"
#include "runtime/simd/buffer.h"

namespace quartet::formats::dag {

template <class T>
struct Values {
  std::vector<SliceValues> slices;  // empty if the matrix has no values
  std::vector<T> scalars;
  std::vector<std::uint32_t> line_numbers;
  std::pmr::vector<Line<T>> lines{&simd::aligned_memory()};
  std::vector<T> loose;

  // Replaces the contents, and uses their memory again.
  void pack(const MatrixView& matrix, const Pattern& pattern);
  std::size_t bytes() const;
};

}  // namespace quartet::formats::dag
