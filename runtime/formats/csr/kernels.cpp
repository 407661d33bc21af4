#include "runtime/formats/csr/kernels.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>

#include "runtime/simd/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/formats/csr/kernels.cpp"
#include <hwy/foreach_target.h>

#include "runtime/formats/csr/multipliers-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quartet::formats::csr::HWY_NAMESPACE {

template <class Index>
detail::Span index_span(const void* data, long first, long end) {
  const auto* const index = static_cast<const Index*>(data);
  SpanLanes<hn::ScalableTag<Index>> span(index[first]);
  long k = first;
  for (; k + span.kCount <= end; k += span.kCount) span.add_all(index + k);
  for (; k < end; ++k) span.add_one(index[k]);
  return span.finish();
}

template <class Bound>
void widen_bounds(const void* data, long first, long base, std::span<long> wide) {
  const Bound* const bounds = static_cast<const Bound*>(data) + first;
  long* const out = wide.data();
  const long count = std::ssize(wide);
  long k = 0;
  if constexpr (sizeof(Bound) < sizeof(long)) {
    using Wide = hwy::MakeWide<Bound>;
    const hn::ScalableTag<Wide> tag;
    for (constexpr long kLanes = hn::MaxLanes(tag); k + kLanes <= count; k += kLanes) {
      const auto next = hn::PromoteTo(tag, hn::LoadU(hn::Rebind<Bound, decltype(tag)>(), bounds + k));
      hn::StoreU(hn::Sub(next, hn::Set(tag, base)), tag, reinterpret_cast<Wide*>(out + k));
    }
  }
  for (; k < count; ++k) out[k] = bounds[k] - base;
}

HWY_INLINE void prefetch(Stream stream, long row) {
  if (stream.first != 0) __builtin_prefetch(detail::pointer_to<void>(stream.first + row * stream.stride));
}

template <class T, class Column, class Ring, bool kHasValues, KernelVariant kVariant>
detail::Span multiply([[maybe_unused]] const Strip& strip) {
#if HWY_TARGET == HWY_SCALAR
  return {};  // With one lane the user's own loop is as good, so this is never chosen.
#else
  const std::span bounds = strip.bounds;
  const long rows = std::ssize(bounds) - 1;
  auto* const results = static_cast<T*>(strip.results);
  const T start = strip.adds_zero ? T() : -T();
  const auto filled = std::ranges::adjacent_find(bounds, std::less());
  if (filled == bounds.end()) {
    std::fill_n(results, rows, start + Ring::template empty<T>());
    return {};
  }
  Terms<T, Column, Ring, kHasValues> terms(strip, *filled);
  Multiplier<Ring, decltype(terms), kVariant> multiplier(strip);
  for (long first = 0; first < rows; first += kGroup) {
    prefetch(strip.output, first);
    prefetch(strip.next_bounds, first);
    const long end = std::min(rows, first + kGroup);
    for (long k = first; k < end; ++k)
      results[k] = start + multiplier.multiply(terms, bounds[k], bounds[k + 1]);
  }
  return terms.columns_read();
#endif
}

}  // namespace quartet::formats::csr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quartet::formats::csr {
namespace {

template <class T, class Column, class Ring, KernelVariant kVariant>
StripKernel compiled_kernel(bool has_values) {
  return has_values ? QUARTET_DISPATCH(multiply<T, Column, Ring, true, kVariant>)
                    : QUARTET_DISPATCH(multiply<T, Column, Ring, false, kVariant>);
}

// A minimum or maximum gains too little to be compiled for every variant and type of column.
template <class T, class Column, class Ring>
StripKernel kernel_for(bool has_values, KernelVariant variant) {
  using enum KernelVariant;
  constexpr bool kIsSum = std::is_same_v<Ring, PlusTimes>;
  if constexpr (simd::kIsComplex<T> || !(kIsSum || std::is_same_v<Column, std::int32_t>)) {
    return nullptr;
  } else {
    if constexpr (kIsSum) {
      if (variant == streamed) return compiled_kernel<T, Column, Ring, streamed>(has_values);
    }
    return variant == staged ? compiled_kernel<T, Column, Ring, staged>(has_values)
                             : compiled_kernel<T, Column, Ring, grouped>(has_values);
  }
}

}  // namespace

detail::Span index_span(detail::IndexArray array, long first, long end) {
  if (first >= end) return {};
  const auto span_of = [&]<class Index>(Index /*zero*/) {
    return QUARTET_DISPATCH(index_span<Index>)(array.data, first, end);
  };
  if (array.size == 1) return array.is_signed ? span_of(std::int8_t()) : span_of(std::uint8_t());
  if (array.size == 2) return array.is_signed ? span_of(std::int16_t()) : span_of(std::uint16_t());
  return visit_wide_index(array, span_of);
}

bool has_shared_bounds(const detail::CsrArrays& matrix) {
  return matrix.is_given && matrix.ends.size == matrix.starts.size &&
         address_of(matrix.ends.data) == address_of(matrix.starts.data) + matrix.starts.size;
}

bool has_wide_indices(const detail::CsrArrays& matrix) {
  return has_shared_bounds(matrix) &&
         std::min(matrix.starts.size, matrix.columns.size) >= sizeof(std::int32_t);
}

void read_bounds(const detail::CsrArrays& matrix, long first_row, std::span<long> bounds) {
  visit_wide_index(matrix.starts, [&]<class Bound>(Bound /*zero*/) {
    QUARTET_DISPATCH(widen_bounds<Bound>)(matrix.starts.data, first_row, matrix.options.entry_base, bounds);
  });
}

bool has_values_of(const detail::CsrArrays& matrix, Scalar scalar) {
  if (matrix.options.only_bounds) return false;
  if (matrix.value_size == 0) return !matrix.options.negated;
  return matrix.values_are_floating && ((scalar == Scalar::float32 && matrix.value_size == sizeof(float)) ||
                                        (scalar == Scalar::float64 && matrix.value_size == sizeof(double)));
}

StripKernel find_strip_kernel(Semiring semiring, Scalar scalar, detail::IndexArray columns, bool has_values,
                              KernelVariant variant) {
  if (columns.size < sizeof(std::int32_t) || simd::active_isa() == simd::Isa::baseline) return nullptr;
  return visit_wide_index(columns, [&]<class Column>(Column /*zero*/) {
    return simd::visit_kernel(semiring, scalar, [&]<class Ring, class T>() {
      return kernel_for<T, Column, Ring>(has_values, variant);
    });
  });
}

Kernel::Kernel(const detail::CsrArrays& matrix, const detail::ProductForm& product, long rows,
               KernelVariant variant)
    : matrix_(&matrix), source_(product.source) {
  if (product.kind == detail::ProductForm::Kind::gather && product.evaluate == nullptr &&
      has_wide_indices(matrix) && has_values_of(matrix, product.scalar)) {
    readable_ = bound_of(matrix, rows);
    multiply_ =
        find_strip_kernel(product.semiring, product.scalar, matrix.columns, matrix.value_size != 0, variant);
  }
}

detail::Span Kernel::multiply(long first_row, int rows, void* results, Stream output, bool adds_zero) const {
  std::array<long, kMostRows + 1> storage;
  const std::span bounds(storage.data(), rows + 1);
  read_bounds(*matrix_, first_row, bounds);
  const long size = matrix_->starts.size;
  const Stream next_bounds = {address_of(matrix_->starts.data) + (first_row + 2L * rows) * size, size};
  return multiply_({bounds, readable_, matrix_->columns.data, matrix_->values, matrix_->options.negated,
                    source_, results, output, next_bounds, adds_zero});
}

}  // namespace quartet::formats::csr
#endif
