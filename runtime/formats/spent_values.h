// Gives spare values back to the system as a part packs them, so that they and the packed copy are never both
// whole in memory.
#pragma once

#include "runtime/formats/survey.h"
#include "runtime/simd/buffer.h"
#include "runtime/support/pages.h"

namespace quartet::formats {

class SpentValues {
 public:
  SpentValues(const MatrixView& matrix, std::int64_t first_row)
      : matrix_(matrix),
        value_bytes_(scalar_bytes(matrix.scalar)),
        kept_from_(page_of(first_row) + simd::kHugePage) {}

  // No value will be read again from the first row up to this one.
  void reach(std::int64_t end_row) {
    if (!matrix_.has_spare_values || page_of(end_row) <= kept_from_) return;
    detail::advise({kept_from_, page_of(end_row)}, MADV_DONTNEED);
    kept_from_ = page_of(end_row);
  }

 private:
  Address page_of(std::int64_t row) const {
    return (address_of(matrix_.values) + matrix_.offsets[row] * value_bytes_) & -simd::kHugePage;
  }

  const MatrixView& matrix_;
  std::size_t value_bytes_;
  Address kept_from_;
};

}  // namespace quartet::formats
