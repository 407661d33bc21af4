// Kernels that work on the user's own compressed rows, with no copy.
#pragma once

#include <span>

#include "quartet/loop.h"

namespace quartet::formats::csr {

// The lowest and highest of array[first], ..., array[end - 1].
detail::Span index_span(detail::IndexArray array, long first, long end);

// Whether each row ends where the next one starts, in one array.
bool has_shared_bounds(const detail::CsrArrays& matrix);

// Whether the arrays give the terms of the product, with values, if any, that are real numbers of this type.
bool has_values_of(const detail::CsrArrays& matrix, Scalar scalar);

// An array with an element for each row, which a kernel fetches along the way for whoever needs it next.
struct Stream {
  Address first = 0;  // 0 for none
  long stride = 0;
};

// Some rows of a product.
struct Strip {
  std::span<const long> bounds;  // one more than there are rows
  const void* columns = nullptr;
  const void* values = nullptr;
  bool negated = false;
  const void* source = nullptr;
  void* results = nullptr;  // set as by Packed::multiply()
  Stream output = {}, next_bounds = {};
};

// Takes a row's entries a group at a time and masks the last group, so that no short row costs a branch.
// Returns the span of the columns read.
using StripKernel = detail::Span (*)(const Strip& strip);

// Null for the types and processors that are better left to the user's own loop.
StripKernel find_strip_kernel(Semiring semiring, Scalar scalar, detail::IndexArray columns, bool has_values);

// A StripKernel on the arrays that a loop has described.
class Kernel {
 public:
  static constexpr int kMostRows = 256;

  // Empty if none serves them.
  Kernel(const detail::CsrArrays& matrix, const detail::ProductForm& product);
  Kernel() = default;

  explicit operator bool() const { return multiply_ != nullptr; }

  detail::Span multiply(long first_row, int rows, void* results, Stream output) const;

 private:
  const detail::CsrArrays* matrix_ = nullptr;
  const void* source_ = nullptr;
  StripKernel multiply_ = nullptr;
};

}  // namespace quartet::formats::csr
