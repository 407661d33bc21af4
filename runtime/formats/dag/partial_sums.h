// A part's partial-sum buffer (see symmetry.h), as a ring. The totals that a strip has just read, and still
// has in cache, are the next that its farthest diagonal needs.
#pragma once

#include "quartet/layouts/dag.h"
#include "runtime/simd/buffer.h"

namespace quartet::formats::dag {

template <class T>
class PartialSums {
 public:
  // For a part with no partners.
  PartialSums() = default;
  explicit PartialSums(std::size_t reach)
      : rows_((reach + 2 * kStripRows - 1) / kStripRows * kStripRows), totals_(rows_ + kSliceRows) {}

  bool is_used() const { return rows_ != 0; }
  std::size_t bytes() const { return totals_.bytes(); }

  std::span<T> all() const { return totals_.span(); }
  std::size_t place_of(std::size_t strip) const { return strip * kStripRows % rows_; }
  // For a place up to one lap on.
  T* at(std::size_t place) const { return totals_.data() + (place < rows_ ? place : place - rows_); }
  // A diagonal may run over the end of the ring, into kSliceRows totals that belong to its start.
  T* overflow() const { return totals_.data() + rows_; }

 private:
  std::size_t rows_ = 0;
  simd::Buffer<T> totals_;
};

}  // namespace quartet::formats::dag
