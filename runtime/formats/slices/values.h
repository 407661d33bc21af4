// The values of a matrix in slices, which can be stored again on the same slicing.
#pragma once

#include <vector>

#include "runtime/formats/slices/slicing.h"
#include "runtime/formats/value_coding.h"

namespace quartet::formats::slices {

// The steps of values that come before those with columns.
inline std::size_t diagonal_steps(const Slice& slice) {
  return (slice.flags & Slice::kScalars) != 0 ? 0 : slice.diagonals;
}

struct Values {
  void store(const MatrixView& matrix, const Slicing& slicing, const Team& team);
  std::size_t bytes() const { return bytes_of(slices, steps, scalars, coding.table); }

  ValueCoding coding;
  std::vector<Slice> slices;  // those of the slicing, completed
  std::vector<std::byte> steps, scalars;
};

}  // namespace quartet::formats::slices
