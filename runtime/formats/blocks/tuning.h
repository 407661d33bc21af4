// Chooses the parameters of `blocks` for a matrix, by forecasting what each choice would cost.
#pragma once

#include "runtime/formats/format.h"

namespace quartet::formats::blocks {

struct Tuning {
  std::size_t tallest = 1;      // node
  std::int64_t strip_rows = 0;  // after which a strip starts no node
  std::int64_t reach = 0;       // the most rows between partners; 0 keeps both triangles
  bool mirrors_rows = false;  // whether nodes of one row look for partners too, rather than keep their blocks
  bool prefetches_source = false;
};

Tuning tune(const MatrixView& matrix, int threads);

Cost estimate(const MatrixView& matrix, int threads);

}  // namespace quartet::formats::blocks
