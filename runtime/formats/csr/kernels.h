// Kernels that work on the user's own compressed rows, with no copy.
#pragma once

#include <cstdint>
#include <span>

#include "quartet/description.h"
#include "quartet/inspector.h"

namespace quartet::formats::csr {

// The lowest and highest of array[first], ..., array[end - 1].
detail::Span index_span(detail::IndexArray array, long first, long end);

// Whether each row ends where the next one starts, in one array.
bool has_shared_bounds(const detail::CsrArrays& matrix);

// Whether, besides, bounds and columns have 32 or 64 bits. What follows needs that.
bool has_wide_indices(const detail::CsrArrays& matrix);

// Calls `visit` with a zero of the array's type. Unsigned 64-bit indices wrap, in an address, as signed ones
// do.
template <class Visitor>
auto visit_wide_index(detail::IndexArray array, const Visitor& visit) {
  if (array.size == sizeof(std::int64_t)) return visit(std::int64_t());
  return array.is_signed ? visit(std::int32_t()) : visit(std::uint32_t());
}

inline long index_at(detail::IndexArray array, long k) {
  return visit_wide_index(
      array, [&]<class Index>(Index /*zero*/) -> long { return static_cast<const Index*>(array.data)[k]; });
}

// As positions in the array of columns.
inline long bound_of(const detail::CsrArrays& matrix, long row) {
  return index_at(matrix.starts, row) - matrix.options.entry_base;
}
void read_bounds(const detail::CsrArrays& matrix, long first_row, std::span<long> bounds);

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
  long readable = 0;             // entries up to this one belong to these or later rows
  const void* columns = nullptr;
  const void* values = nullptr;
  bool negated = false;
  const void* source = nullptr;
  void* results = nullptr;  // set as by Packed::multiply()
  Stream output = {}, next_bounds = {};
  bool adds_zero = false;  // to each sum, which turns -0 into +0
};

// How a kernel goes through the entries.
enum class KernelVariant : std::uint8_t {
  grouped,   // eight at a time, with a mask on a row's last group, so that no short row costs a branch
  streamed,  // one at a time, which takes the fewest loads where branches are predicted
  staged,    // many rows' terms first, with the source fetched ahead; then the sums
};

// Returns the span of the columns read.
using StripKernel = detail::Span (*)(const Strip& strip);

// Null for the types and processors that are better left to the user's own loop.
StripKernel find_strip_kernel(Semiring semiring, Scalar scalar, detail::IndexArray columns, bool has_values,
                              KernelVariant variant);

// A StripKernel on the arrays that a loop has described.
class Kernel {
 public:
  static constexpr int kMostRows = 1024;

  // Empty if none serves them.
  Kernel(const detail::CsrArrays& matrix, const detail::ProductForm& product, long rows,
         KernelVariant variant);
  Kernel() = default;

  explicit operator bool() const { return multiply_ != nullptr; }

  detail::Span multiply(long first_row, int rows, void* results, Stream output, bool adds_zero = false) const;

 private:
  const detail::CsrArrays* matrix_ = nullptr;
  const void* source_ = nullptr;
  long readable_ = 0;
  StripKernel multiply_ = nullptr;
};

}  // namespace quartet::formats::csr
