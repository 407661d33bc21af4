#include "runtime/formats/csr/kernels.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>

#include "runtime/simd/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/formats/csr/kernels.cpp"
#include <hwy/foreach_target.h>

#include "runtime/simd/semiring-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quartet::formats::csr::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = simd::HWY_NAMESPACE;

// Entries handled in one step.
constexpr long kGroup = 8;
// How many entries ahead the streams are fetched: further hides more latency, and evicts more of the source.
constexpr long kValuesAhead = 256, kColumnsAhead = 512;

// The lowest and highest index in each lane.
template <class Tag>
struct SpanLanes {
  using Index = hn::TFromD<Tag>;
  static constexpr long kCount = hn::MaxLanes(Tag());

  HWY_INLINE explicit SpanLanes(Index any) : low(hn::Set(Tag(), any)), high(low) {}

  HWY_INLINE void add_all(const Index* indices) { add(hn::LoadU(Tag(), indices)); }
  HWY_INLINE void add_one(Index index) { add(hn::Set(Tag(), index)); }
  HWY_INLINE void add(hn::Vec<Tag> next) {
    low = hn::Min(low, next);
    high = hn::Max(high, next);
  }

  HWY_INLINE detail::Span finish() const {
    if constexpr (sizeof(Index) >= sizeof(std::int32_t)) {
      return {hn::GetLane(hn::MinOfLanes(Tag(), low)), hn::GetLane(hn::MaxOfLanes(Tag(), high))};
    } else {  // Highway cannot reduce these
      Index lows[kCount], highs[kCount];
      hn::StoreU(low, Tag(), lows);
      hn::StoreU(high, Tag(), highs);
      return {std::ranges::min(lows), std::ranges::max(highs)};
    }
  }

  hn::Vec<Tag> low, high;
};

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

template <class T, class Column, Semiring kSemiring, bool kHasValues>
class RowMultiplier {
 public:
  HWY_INLINE RowMultiplier(const Strip& strip, long some_entry)
      : columns_(static_cast<const Column*>(strip.columns)),
        values_(static_cast<const T*>(strip.values)),
        source_(static_cast<const T*>(strip.source)),
        sign_(strip.negated ? -T() : T()),
        span_(columns_[some_entry]) {}

  // Entries up to `readable` may be loaded, as they belong to later rows of the strip.
  HWY_INLINE T multiply(long start, long end, long readable) {
    auto sum = L::broadcast(kEmpty);
    for (; start + kGroup < end; start += kGroup)
      sum = lanes::add<kSemiring, L>(sum, group<false>(start, kGroup));
    if (HWY_LIKELY(start + kGroup <= readable)) {
      return lanes::reduce<kSemiring, L>(lanes::add<kSemiring, L>(sum, group<true>(start, end - start)));
    }
    auto rest = One::broadcast(lanes::reduce<kSemiring, L>(sum));
    for (; start < end; ++start) {
      span_.add_one(columns_[start]);
      rest = lanes::add<kSemiring, One>(rest, terms<One>(start));
    }
    return lanes::reduce<kSemiring, One>(rest);
  }

  HWY_INLINE detail::Span columns_read() const { return span_.finish(); }

 private:
  using L = lanes::Lanes<T, kGroup>;
  using One = lanes::Lanes<T, 1>;
  static constexpr T kEmpty = simd::empty_sum<T>(kSemiring);

  template <class Width>
  HWY_INLINE typename Width::Vector terms(long entry) const {
    const auto source = lanes::gather<Width>(source_, columns_ + entry);
    if constexpr (!kHasValues) return source;
    const auto value = hn::Xor(Width::load(values_ + entry), Width::broadcast(sign_));
    return kSemiring == Semiring::min_plus ? hn::Add(value, source) : hn::Mul(value, source);
  }

  // The first `count` terms of a group, combined lane by lane.
  template <bool kMasked>
  HWY_INLINE typename L::Vector group(long first, long count) {
    lanes::prefetch(columns_, first + kColumnsAhead);
    if constexpr (kHasValues) lanes::prefetch(values_, first + kValuesAhead);
    QUARTET_UNROLL
    for (long k = 0; k < kGroup; k += span_.kCount) span_.add_all(columns_ + first + k);
    const hn::RebindToSigned<typename L::Tag> lane_tag;
    auto sum = L::broadcast(kEmpty);
    QUARTET_UNROLL
    for (long k = 0; k < kGroup; k += L::kCount) {
      auto next = terms<L>(first + k);
      if constexpr (kMasked) {
        const auto used = hn::Lt(hn::Iota(lane_tag, k), hn::Set(lane_tag, count));
        next = hn::IfThenElse(hn::RebindMask(typename L::Tag(), used), next, L::broadcast(kEmpty));
      }
      sum = k == 0 ? next : lanes::add<kSemiring, L>(sum, next);
    }
    return sum;
  }

  const Column* columns_;
  const T* values_;
  const T* source_;
  T sign_;
  SpanLanes<hn::CappedTag<Column, kGroup>> span_;
};

HWY_INLINE void prefetch(Stream stream, long row) {
  if (stream.first != 0) __builtin_prefetch(detail::pointer_to<void>(stream.first + row * stream.stride));
}

template <class T, class Column, Semiring kSemiring, bool kHasValues>
detail::Span multiply([[maybe_unused]] const Strip& strip) {
#if HWY_TARGET == HWY_SCALAR
  return {};  // With one lane the user's own loop is as good, so this is never chosen.
#else
  const std::span bounds = strip.bounds;
  const long rows = std::ssize(bounds) - 1;
  auto* const results = static_cast<T*>(strip.results);
  const auto filled = std::ranges::adjacent_find(bounds, std::less());
  if (filled == bounds.end()) {
    std::fill_n(results, rows, simd::empty_sum<T>(kSemiring));
    return {};
  }
  RowMultiplier<T, Column, kSemiring, kHasValues> multiplier(strip, *filled);
  const long readable = bounds.back();
  for (long first = 0; first < rows; first += kGroup) {
    prefetch(strip.output, first);
    prefetch(strip.next_bounds, first);
    const long end = std::min(rows, first + kGroup);
    for (long k = first; k < end; ++k) results[k] = multiplier.multiply(bounds[k], bounds[k + 1], readable);
  }
  return multiplier.columns_read();
#endif
}

}  // namespace quartet::formats::csr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quartet::formats::csr {
namespace {

// Calls `visit` with a zero of the array's type, which must have 32 or 64 bits. Unsigned 64-bit indices wrap,
// in an address, as signed ones do.
template <class Visitor>
auto visit_wide_index(detail::IndexArray array, const Visitor& visit) {
  if (array.size == sizeof(std::int64_t)) return visit(std::int64_t());
  return array.is_signed ? visit(std::int32_t()) : visit(std::uint32_t());
}

template <class T, class Column>
auto multiplier(Semiring semiring, bool has_values) {
  return simd::visit_semiring<T>(semiring, [&](auto constant) {
    return has_values ? QUARTET_DISPATCH(multiply<T, Column, constant.value, true>)
                      : QUARTET_DISPATCH(multiply<T, Column, constant.value, false>);
  });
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
  return matrix.given && matrix.ends.size == matrix.starts.size &&
         address_of(matrix.ends.data) == address_of(matrix.starts.data) + matrix.starts.size;
}

bool has_values_of(const detail::CsrArrays& matrix, Scalar scalar) {
  if (!matrix.options.gives_terms) return false;
  if (matrix.value_size == 0) return !matrix.options.negated;
  return matrix.values_are_floating && ((scalar == Scalar::float32 && matrix.value_size == sizeof(float)) ||
                                        (scalar == Scalar::float64 && matrix.value_size == sizeof(double)));
}

StripKernel find_strip_kernel(Semiring semiring, Scalar scalar, detail::IndexArray columns, bool has_values) {
  const bool real = scalar == Scalar::float32 || scalar == Scalar::float64;
  if (!real || columns.size < sizeof(std::int32_t) || simd::active_isa() == simd::Isa::baseline)
    return nullptr;
  return visit_wide_index(columns, [&]<class Column>(Column /*zero*/) {
    return scalar == Scalar::float32 ? multiplier<float, Column>(semiring, has_values)
                                     : multiplier<double, Column>(semiring, has_values);
  });
}

Kernel::Kernel(const detail::CsrArrays& matrix, const detail::ProductForm& product)
    : matrix_(&matrix), source_(product.source) {
  if (product.kind == detail::ProductForm::Kind::gather && product.evaluate == nullptr &&
      has_shared_bounds(matrix) && matrix.starts.size >= sizeof(std::int32_t) &&
      has_values_of(matrix, product.scalar)) {
    multiply_ = find_strip_kernel(product.semiring, product.scalar, matrix.columns, matrix.value_size != 0);
  }
}

detail::Span Kernel::multiply(long first_row, int rows, void* results, Stream output) const {
  std::array<long, kMostRows + 1> storage;
  const std::span bounds(storage.data(), rows + 1);
  visit_wide_index(matrix_->starts, [&]<class Bound>(Bound /*zero*/) {
    QUARTET_DISPATCH(widen_bounds<Bound>)(matrix_->starts.data, first_row, matrix_->options.entry_base,
                                          bounds);
  });
  const long size = matrix_->starts.size;
  const Stream next_bounds = {address_of(matrix_->starts.data) + (first_row + rows + kMostRows) * size, size};
  return multiply_({bounds, matrix_->columns.data, matrix_->values, matrix_->options.negated, source_,
                    results, output, next_bounds});
}

}  // namespace quartet::formats::csr
#endif
