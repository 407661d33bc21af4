#include "runtime/formats/csr/kernels.h"

#include <cstdint>

#include "runtime/simd/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/formats/csr/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quartet::formats::csr::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// How many entries ahead the streams are fetched: further hides more latency, and evicts more of the source.
constexpr long kPrefetchEntries = 256;

template <class Index>
detail::Span index_span(const void* data, long first, long end) {
  const auto* const index = static_cast<const Index*>(data);
  const hn::ScalableTag<Index> tag;
  constexpr long kLanes = hn::MaxLanes(tag);
  detail::Span span;
  if (end - first < 2 * kLanes) {
    for (long k = first; k < end; ++k) span.add(static_cast<long>(index[k]));
    return span;
  }
  // The last vector overlaps the others, which is harmless.
  auto low = hn::LoadU(tag, index + end - kLanes), high = low;
  for (long k = first; k + kLanes < end; k += kLanes) {
    const auto next = hn::LoadU(tag, index + k);
    low = hn::Min(low, next);
    high = hn::Max(high, next);
  }
  Index lanes[2 * kLanes];
  hn::StoreU(low, tag, lanes);
  hn::StoreU(high, tag, lanes + kLanes);
  for (const Index lane : lanes) span.add(static_cast<long>(lane));
  return span;
}

template <class T, class Bound, class Column, int kSign>
void multiply(const detail::CsrArrays& matrix, const void* source, long first_row, int rows, void* results) {
  const long base = matrix.options.entry_base;
  const auto* const starts = static_cast<const Bound*>(matrix.starts.data) + first_row;
  const auto* const ends = static_cast<const Bound*>(matrix.ends.data) + first_row;
  const auto* const columns = static_cast<const Column*>(matrix.columns.data);
  const auto* const values = static_cast<const T*>(matrix.values);
  const auto* const x = static_cast<const T*>(source);
  const auto term = [&](long j) {
    if constexpr (kSign == 0) return x[columns[j]];
    return (kSign < 0 ? -values[j] : values[j]) * x[columns[j]];
  };
  const auto prefetch = [&](long j) {
    __builtin_prefetch(at(columns, j + kPrefetchEntries));
    if constexpr (kSign != 0) __builtin_prefetch(at(values, j + kPrefetchEntries));
  };
  for (int k = 0; k < rows; ++k) {
    long j = static_cast<long>(starts[k]) - base;
    const long end = static_cast<long>(ends[k]) - base;
    T sum = -T();
    prefetch(j);
    for (; j + 8 <= end; j += 8) {
      prefetch(j + 8);
      sum += ((term(j) + term(j + 1)) + (term(j + 2) + term(j + 3))) +
             ((term(j + 4) + term(j + 5)) + (term(j + 6) + term(j + 7)));
    }
    for (; j < end; ++j) sum += term(j);
    static_cast<T*>(results)[k] = sum;
  }
}

}  // namespace quartet::formats::csr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quartet::formats::csr {
namespace {

template <class Signed>
detail::Span span_of_width(detail::IndexArray array, long first, long end) {
  // Unsigned 64-bit indices wrap, in an address, as signed ones do.
  using Unsigned = std::conditional_t<sizeof(Signed) == 8, Signed, std::make_unsigned_t<Signed>>;
  return (array.is_signed ? QUARTET_DISPATCH(index_span<Signed>) : QUARTET_DISPATCH(index_span<Unsigned>))(
      array.data, first, end);
}

template <class T, class Bound, class Column>
Kernel kernel_for_sign(const detail::CsrArrays& matrix) {
  if (matrix.value_size == 0) return QUARTET_DISPATCH(multiply<T, Bound, Column, 0>);
  if (matrix.options.negated) return QUARTET_DISPATCH(multiply<T, Bound, Column, -1>);
  return QUARTET_DISPATCH(multiply<T, Bound, Column, 1>);
}

template <class T>
Kernel kernel_for_indices(const detail::CsrArrays& matrix) {
  const auto is_int = [](detail::IndexArray array) { return array.size == 4 && array.is_signed; };
  if (is_int(matrix.starts) && is_int(matrix.ends) && is_int(matrix.columns)) {
    return kernel_for_sign<T, std::int32_t, std::int32_t>(matrix);
  }
  if (matrix.starts.size != 8 || matrix.ends.size != 8) return nullptr;
  if (is_int(matrix.columns)) return kernel_for_sign<T, std::int64_t, std::int32_t>(matrix);
  return matrix.columns.size == 8 ? kernel_for_sign<T, std::int64_t, std::int64_t>(matrix) : nullptr;
}

}  // namespace

detail::Span index_span(detail::IndexArray array, long first, long end) {
  if (array.size == 1) return span_of_width<std::int8_t>(array, first, end);
  if (array.size == 2) return span_of_width<std::int16_t>(array, first, end);
  if (array.size == 4) return span_of_width<std::int32_t>(array, first, end);
  return span_of_width<std::int64_t>(array, first, end);
}

bool has_shared_bounds(const detail::CsrArrays& matrix) {
  return matrix.given && matrix.ends.size == matrix.starts.size &&
         address_of(matrix.ends.data) == address_of(matrix.starts.data) + matrix.starts.size;
}

bool has_values_of(const detail::CsrArrays& matrix, Scalar scalar) {
  if (matrix.value_size == 0) return !matrix.options.negated;
  return matrix.values_are_floating && ((scalar == Scalar::float32 && matrix.value_size == sizeof(float)) ||
                                        (scalar == Scalar::float64 && matrix.value_size == sizeof(double)));
}

Kernel find_kernel(const detail::CsrArrays& matrix, const detail::ProductForm& product) {
  if (!matrix.given || product.kind != detail::ProductForm::Kind::gather || product.evaluate != nullptr ||
      product.semiring != Semiring::plus_times || !has_values_of(matrix, product.scalar)) {
    return nullptr;
  }
  if (product.scalar == Scalar::float32) return kernel_for_indices<float>(matrix);
  return product.scalar == Scalar::float64 ? kernel_for_indices<double>(matrix) : nullptr;
}

}  // namespace quartet::formats::csr
#endif
