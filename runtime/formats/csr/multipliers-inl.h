// The ways of multiplying a row in place, one for each KernelVariant. Compiled once for each target: see
// dispatch.h.
#if defined(QUARTET_CSR_MULTIPLIERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef QUARTET_CSR_MULTIPLIERS_INL_H
#undef QUARTET_CSR_MULTIPLIERS_INL_H
#else
#define QUARTET_CSR_MULTIPLIERS_INL_H
#endif

#include <algorithm>

#include "runtime/formats/csr/kernels.h"
#include "runtime/simd/semiring-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quartet::formats::csr::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = simd::HWY_NAMESPACE;

// Entries handled in one step.
constexpr long kGroup = 8;
// How many entries ahead each array is fetched: further hides more latency, and evicts more of the source.
constexpr long kValuesAhead = 256, kColumnsAhead = 512, kSourceAhead = 128;
// Terms that are computed before any is summed. They should stay in the first-level cache.
constexpr long kStagedTerms = 1024;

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

// The terms of a strip's entries, and the span of the columns that have been noted.
template <class T, class Column, class Ring, bool kHasValues>
class Terms {
 public:
  using Element = T;
  using Wide = lanes::Lanes<T, kGroup>;
  using One = lanes::Lanes<T, 1>;
  static constexpr T kEmpty = Ring::template empty<T>();

  HWY_INLINE Terms(const Strip& strip, long some_entry)
      : columns_(static_cast<const Column*>(strip.columns)),
        values_(static_cast<const T*>(strip.values)),
        source_(static_cast<const T*>(strip.source)),
        sign_(strip.negated ? -T() : T()),
        span_(columns_[some_entry]) {}

  template <class Width>
  HWY_INLINE typename Width::Vector from(long entry) const {
    const auto source = lanes::gather<Width>(source_, columns_ + entry);
    if constexpr (!kHasValues) return source;
    const auto value = hn::Xor(Width::load(values_ + entry), Width::broadcast(sign_));
    return lanes::term(typename Ring::Term(), value, source);
  }

  // With the value's own sign.
  HWY_INLINE T stored_product(long entry) const {
    const T source = source_[columns_[entry]];
    return kHasValues ? Ring::term(values_[entry], source) : source;
  }

  // Only the first `count` lanes count.
  static HWY_INLINE auto masked(typename Wide::Vector terms, long first_lane, long count) {
    const hn::RebindToSigned<typename Wide::Tag> lane_tag;
    const auto used = hn::Lt(hn::Iota(lane_tag, first_lane), hn::Set(lane_tag, count));
    return hn::IfThenElse(hn::RebindMask(typename Wide::Tag(), used), terms, Wide::broadcast(kEmpty));
  }

  // With kPassing, the matrix is kept from pushing the source out of the larger caches.
  template <bool kPassing = false>
  HWY_INLINE void prefetch_matrix(long entry) const {
    __builtin_prefetch(at(columns_, entry + kColumnsAhead), 0, kPassing ? 0 : 3);
    if constexpr (kHasValues) __builtin_prefetch(at(values_, entry + kValuesAhead), 0, kPassing ? 0 : 3);
  }
  HWY_INLINE void prefetch_source(long entry) const { __builtin_prefetch(at(source_, columns_[entry])); }

  HWY_INLINE void note_one(long entry) { span_.add_one(columns_[entry]); }
  HWY_INLINE void note_group(long first) {
    QUARTET_UNROLL
    for (long k = 0; k < kGroup; k += span_.kCount) span_.add_all(columns_ + first + k);
  }
  HWY_INLINE detail::Span columns_read() const { return span_.finish(); }

  // Adds the entries one by one.
  HWY_INLINE T finish(T so_far, long start, long end) {
    auto sum = One::broadcast(so_far);
    for (; start < end; ++start) {
      note_one(start);
      sum = lanes::add<Ring, One>(sum, from<One>(start));
    }
    return lanes::reduce<Ring, One>(sum);
  }

 private:
  const Column* columns_;
  const T* values_;
  const T* source_;
  T sign_;
  SpanLanes<hn::CappedTag<Column, kGroup>> span_;
};

// Each multiplier is given the strip's rows in order. It may load any entry from a row's start up to the
// strip's last bound, as those belong to this row or to later ones.
template <class Ring, class Terms, KernelVariant kVariant>
class Multiplier;

template <class Ring, class Terms>
class Multiplier<Ring, Terms, KernelVariant::grouped> {
 public:
  using T = typename Terms::Element;

  HWY_INLINE explicit Multiplier(const Strip& strip) : last_bound_(strip.bounds.back()) {}

  HWY_INLINE T multiply(Terms& terms, long start, long end) const {
    auto sum = Wide::broadcast(Terms::kEmpty);
    for (; start + kGroup < end; start += kGroup)
      sum = lanes::add<Ring, Wide>(sum, group<false>(terms, start, kGroup));
    if (HWY_UNLIKELY(start + kGroup > last_bound_))
      return terms.finish(lanes::reduce<Ring, Wide>(sum), start, end);
    return lanes::reduce<Ring, Wide>(lanes::add<Ring, Wide>(sum, group<true>(terms, start, end - start)));
  }

 private:
  using Wide = typename Terms::Wide;

  // The first `count` terms of a group, combined lane by lane.
  template <bool kMasked>
  static HWY_INLINE auto group(Terms& terms, long first, long count) {
    terms.prefetch_matrix(first);
    terms.note_group(first);
    auto sum = Wide::broadcast(Terms::kEmpty);
    QUARTET_UNROLL
    for (long k = 0; k < kGroup; k += Wide::kCount) {
      auto next = terms.template from<Wide>(first + k);
      if constexpr (kMasked) next = Terms::masked(next, k, count);
      sum = k == 0 ? next : lanes::add<Ring, Wide>(sum, next);
    }
    return sum;
  }

  long last_bound_;
};

// Only for sums. In plain numbers, a term takes three instructions.
template <class Ring, class Terms>
class Multiplier<Ring, Terms, KernelVariant::streamed> {
 public:
  using T = typename Terms::Element;

  HWY_INLINE explicit Multiplier(const Strip& strip)
      : last_bound_(strip.bounds.back()), negated_(strip.negated) {}

  HWY_INLINE T multiply(Terms& terms, long start, long end) const {
    return negated_ ? sum_of<true>(terms, start, end) : sum_of<false>(terms, start, end);
  }

 private:
  template <bool kNegated>
  HWY_INLINE T sum_of(Terms& terms, long start, long end) const {
    T sums[] = {Terms::kEmpty, Terms::kEmpty};
    for (; start + kGroup <= end; start += kGroup) add_group<kNegated>(terms, start, kGroup, sums);
    if (HWY_UNLIKELY(start + kGroup > last_bound_)) return terms.finish(sums[0] + sums[1], start, end);
    add_group<kNegated>(terms, start, end - start, sums);
    return sums[0] + sums[1];
  }

  template <bool kNegated>
  static HWY_INLINE void add_group(Terms& terms, long first, long count, T* sums) {
    terms.prefetch_matrix(first);
    terms.note_group(first);
    QUARTET_UNROLL
    for (long k = 0; k < kGroup; ++k) {
      if (k >= count) break;
      const T term = terms.stored_product(first + k);
      sums[k % 2] += kNegated ? -term : term;
    }
  }

  long last_bound_;
  bool negated_;
};

template <class Ring, class Terms>
class Multiplier<Ring, Terms, KernelVariant::staged> {
 public:
  using T = typename Terms::Element;

  HWY_INLINE explicit Multiplier(const Strip& strip)
      : last_bound_(strip.bounds.back()), readable_(strip.readable) {}

  HWY_INLINE T multiply(Terms& terms, long start, long end) {
    auto sum = Wide::broadcast(Terms::kEmpty);
    while (HWY_UNLIKELY(start < first_ || start > end_ || end > end_)) {
      if (start >= end) return Terms::kEmpty;
      for (; start >= first_ && start + kGroup <= end_; start += kGroup)
        sum = with_group<false>(sum, start, kGroup);
      stage(terms, start, std::min(start + kStagedTerms, std::max(end, last_bound_)));
    }
    for (; start + kGroup < end; start += kGroup) sum = with_group<false>(sum, start, kGroup);
    return lanes::reduce<Ring, Wide>(with_group<true>(sum, start, end - start));
  }

 private:
  using Wide = typename Terms::Wide;
  using One = typename Terms::One;

  // No branch here depends on the rows, so the fetches of the source run far ahead.
  HWY_INLINE void stage(Terms& terms, long first, long end) {
    first_ = first;
    end_ = end;
    long entry = first;
    for (; entry + kGroup <= end; entry += kGroup) {
      terms.template prefetch_matrix<true>(entry);
      const long ahead = entry + kSourceAhead + kGroup <= readable_ ? entry + kSourceAhead : entry;
      QUARTET_UNROLL
      for (long k = 0; k < kGroup; ++k) terms.prefetch_source(ahead + k);
      terms.note_group(entry);
      QUARTET_UNROLL
      for (long k = 0; k < kGroup; k += Wide::kCount)
        Wide::store(terms.template from<Wide>(entry + k), &staged_[entry - first + k]);
    }
    for (; entry < end; ++entry) {
      if (entry + kSourceAhead < readable_) terms.prefetch_source(entry + kSourceAhead);
      terms.note_one(entry);
      One::store(terms.template from<One>(entry), &staged_[entry - first]);
    }
  }

  template <bool kMasked>
  HWY_INLINE auto with_group(typename Wide::Vector sum, long first, long count) const {
    auto group = sum;
    QUARTET_UNROLL
    for (long k = 0; k < kGroup; k += Wide::kCount) {
      auto next = Wide::load(&staged_[first - first_ + k]);
      if constexpr (kMasked) next = Terms::masked(next, k, count);
      group = k == 0 ? next : lanes::add<Ring, Wide>(group, next);
    }
    return lanes::add<Ring, Wide>(sum, group);
  }

  long last_bound_, readable_;
  long first_ = 0, end_ = 0;  // the entries that are staged
  alignas(simd::kCacheLine) T staged_[kStagedTerms + kGroup];
};

}  // namespace quartet::formats::csr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
