// Kernels that work on the user's own compressed rows, with no copy.
#pragma once

#include <span>

#include "quartet/loop.h"

namespace quartet::formats::csr {

// The lowest and highest of array[first], ..., array[end - 1].
detail::Span index_span(detail::IndexArray array, long first, long end);

// Whether each row ends where the next one starts, in one array.
bool has_shared_bounds(const detail::CsrArrays& matrix);

// Whether the values, if there are any, are real numbers of this type.
bool has_values_of(const detail::CsrArrays& matrix, Scalar scalar);

// Takes a row's entries a group at a time and masks the last group, so that no short row costs a branch.
class Kernel {
 public:
  static constexpr int kMostRows = 256;

  // Empty for the forms, types and processors that are better left to the user's own loop.
  Kernel(const detail::CsrArrays& matrix, const detail::ProductForm& product);
  Kernel() = default;

  explicit operator bool() const { return multiply_ != nullptr; }

  // An array with an element for each row, which is fetched along the way for whoever needs it next.
  struct Stream {
    Address first = 0;
    long stride = 0;
  };

  // Sets results[k] for row first_row + k, as Packed::multiply() does. Returns the span of the columns read.
  detail::Span multiply(long first_row, int rows, void* results, Stream output) const;

  struct Strip {
    const detail::CsrArrays& matrix;
    const void* source;
    std::span<const long> bounds;  // one more than there are rows, counted from columns[0]
    void* results;
    Stream output, next_bounds;
  };

 private:
  const detail::CsrArrays* matrix_ = nullptr;
  const void* source_ = nullptr;
  detail::Span (*multiply_)(const Strip& strip) = nullptr;
};

}  // namespace quartet::formats::csr
