#pragma once

#include <vector>

#include "runtime/formats/csr/kernels.h"
#include "runtime/plans/inspector.h"
#include "runtime/plans/levels.h"

namespace quartet::detail {

// A sweep's matrix, stored as compressed rows step by step. A step's columns count from its first, and equal
// arrays are stored once, so that on a regular grid little but the distinct values remains.
class LevelCopy {
 public:
  // Whether there is a kernel for the form, and the loop's body can take its results.
  static bool can_serve(const Loop& loop);

  // The matrix must have fewer than 2^31 columns.
  LevelCopy(const InspectedMatrix& matrix, const Levels& levels);

  // Sets results[k] for the k-th of these rows of the step, which count from 0.
  void multiply(const ProductForm& form, long step, Range rows, void* results) const;

  // The columns that a block reads, in the user's numbers.
  Span columns_of(long block) const { return block_columns_[block]; }

  std::size_t bytes() const;

 private:
  struct Step {
    std::size_t bounds, columns, values;  // offsets into `arrays_`
    long first_column;
  };

  formats::csr::StripKernel kernel_;
  simd::Buffer<std::byte> arrays_;
  std::vector<Step> steps_;
  std::vector<Span> block_columns_;
};

}  // namespace quartet::detail
