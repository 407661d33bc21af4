// A cheap look at a matrix: a bounded sample, taken at places that depend only on its size.
#pragma once

#include "runtime/formats/format.h"

namespace quartet::formats {

struct Survey {
  // The share of entries whose source element misses the first-level cache when rows are walked in order,
  // other than along a stream that the hardware would foresee.
  double miss_rate = 0;
  // The share of rows whose length differs from that of the row before.
  double irregularity = 0;
};

Survey survey(const MatrixView& matrix);

std::size_t scalar_bytes(Scalar scalar);

inline std::size_t source_bytes(const MatrixView& matrix) {
  return matrix.columns * scalar_bytes(matrix.scalar);
}

}  // namespace quartet::formats
