#include "runtime/formats/regu2d/kernel.h"

#include <algorithm>

#include "runtime/simd/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/formats/regu2d/kernel.cpp"
#include <hwy/foreach_target.h>

#include "runtime/formats/value_coding-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quartet::formats::regu2d::HWY_NAMESPACE {
namespace {

namespace lanes = simd::HWY_NAMESPACE;
using formats::HWY_NAMESPACE::ValueReader;

// Walks a strip's arrays once, from start to end.
template <class T, Semiring kSemiring, Coding kCoding, class Index>
class StripProduct {
 public:
  static void run(const Strip& strip, const void* values, const void* table, const void* source,
                  void* results) {
    StripProduct product(strip, values, static_cast<const T*>(table), static_cast<const T*>(source),
                         static_cast<T*>(results));
    if (!strip.first_block_has_all_rows)
      lanes::clear<kSemiring>(product.results_, strip.end_row - strip.first_row);
    const Run* run = strip.runs;
    for (const Block& block : strip.blocks) {
      product.enter(block);
      for (const Run* end = run + block.group_runs; run != end; ++run) product.add_groups(*run);
      for (const Run* end = run + block.left_over_runs; run != end; ++run) product.add_left_over(*run);
      product.in_first_block_ = false;
    }
  }

 private:
  using L = lanes::Lanes<T, kLanes>;
  using Vector = typename L::Vector;
  static constexpr std::size_t kWidth = L::kCount;
  static constexpr std::size_t kVectors = kLanes / kWidth;
  static constexpr T kEmpty = simd::empty_sum<T>(kSemiring);

  // One sum for each lane of a step.
  struct Sums {
    Vector vector[kVectors];
  };

  HWY_INLINE StripProduct(const Strip& strip, const void* values, const T* table, const T* source, T* results)
      : values_(values, strip.first_slot, table),
        columns_(static_cast<const Index*>(strip.columns)),
        rows_(static_cast<const Index*>(strip.rows)),
        live_lanes_(strip.live_lanes),
        upcoming_(strip.upcoming),
        whole_source_(source),
        results_(results) {}

  static HWY_INLINE Sums empty_sums() {
    Sums sums;
    QUARTET_UNROLL
    for (Vector& sum : sums.vector) sum = L::broadcast(kEmpty);
    return sums;
  }

  HWY_INLINE void enter(const Block& block) {
    source_ = whole_source_ + block.first_column;
    cold_ = block.cold;
    has_consecutive_rows_ = block.has_consecutive_rows;
  }

  HWY_INLINE void add_groups(Run run) {
    for (std::uint32_t group = 0; group < run.count; ++group) {
      Sums sums = empty_sums();
      if (!in_first_block_) {
        QUARTET_UNROLL
        for (std::size_t v = 0; v < kVectors; ++v)
          sums.vector[v] = lanes::gather<L>(results_, rows_ + v * kWidth);
      }
      for (std::uint32_t step = 0; step < run.shortest; ++step) add_step(sums);
      for (std::uint32_t step = run.shortest; step < run.longest; ++step)
        add_padded_step(sums, *live_lanes_++);
      store_group(sums);
      lanes::prefetch_stream<kLanes>(rows_);
      rows_ += kLanes;
      prefetch_for_next_strip();
    }
  }

  HWY_INLINE void store_group(const Sums& sums) {
    if (HWY_UNLIKELY(has_consecutive_rows_)) {
      T* const first = results_ + *rows_;
      QUARTET_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) L::store(sums.vector[v], first + v * kWidth);
      return;
    }
    const auto rows = lanes::load_indices<kLanes>(rows_);
    QUARTET_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) lanes::scatter<L>(sums.vector[v], results_, &rows[v * kWidth]);
  }

  HWY_INLINE void prefetch_for_next_strip() {
    if (upcoming_.size() < kNewLinesPerGroup) return;
    QUARTET_UNROLL
    for (const std::uint32_t column : upcoming_.first(kNewLinesPerGroup)) {
      lanes::prefetch<lanes::CacheLevel::second>(whole_source_, column);
    }
    upcoming_ = upcoming_.subspan(kNewLinesPerGroup);
  }

  HWY_INLINE void add_left_over(Run run) {
    for (std::uint32_t segment = 0; segment < run.count; ++segment) {
      T& result = results_[*rows_++];
      Sums sums = empty_sums();
      if (!in_first_block_) sums.vector[0] = L::splice(1, L::broadcast(result), sums.vector[0]);
      for (std::uint32_t step = 0; step < run.longest / kLanes; ++step) add_step(sums);
      if (run.longest % kLanes != 0) add_padded_step(sums, run.longest % kLanes);
      QUARTET_UNROLL
      for (std::size_t v = 1; v < kVectors; ++v)
        sums.vector[0] = lanes::add<kSemiring, L>(sums.vector[0], sums.vector[v]);
      result = lanes::reduce<kSemiring, L>(sums.vector[0]);
    }
  }

  HWY_INLINE void add_step(Sums& sums) {
    QUARTET_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Vector source = lanes::gather<L>(source_, columns_ + v * kWidth);
      sums.vector[v] = values_.template add_terms<kSemiring>(sums.vector[v], v * kWidth, source);
    }
    if (HWY_UNLIKELY(cold_)) {
      QUARTET_UNROLL
      for (std::size_t lane = 0; lane < kLanes; ++lane) lanes::prefetch(source_, columns_[kLookAhead + lane]);
    }
    lanes::prefetch_stream<kLanes>(columns_);
    columns_ += kLanes;
    values_.template advance<kLanes>();
  }

  HWY_INLINE void add_padded_step(Sums& sums, std::size_t live) {
    Sums all = sums;
    add_step(all);
    QUARTET_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      sums.vector[v] = L::splice(live - std::min(live, v * kWidth), all.vector[v], sums.vector[v]);
    }
  }

  ValueReader<kCoding, L> values_;
  const Index* columns_;
  const Index* rows_;
  const std::uint8_t* live_lanes_;
  std::span<const std::uint32_t> upcoming_;
  const T* whole_source_;
  T* results_;
  const T* source_ = nullptr;
  bool cold_ = false;
  bool has_consecutive_rows_ = false;
  bool in_first_block_ = true;
};

}  // namespace

template <class T, Semiring kSemiring, Coding kCoding, class Index>
void multiply_strip(const Strip& strip, const void* values, const void* table, const void* source,
                    void* results) {
  StripProduct<T, kSemiring, kCoding, Index>::run(strip, values, table, source, results);
}

}  // namespace quartet::formats::regu2d::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quartet::formats::regu2d {
namespace {

template <class T, Semiring kSemiring>
Kernel select_for(const KernelKey& key) {
  if constexpr (kSemiring == Semiring::plus_times && !simd::kIsComplex<T>) {
    if (!key.narrow_indices) {
      return key.coding == Coding::same
                 ? QUARTET_DISPATCH(multiply_strip<T, kSemiring, Coding::same, WideIndex>)
                 : QUARTET_DISPATCH(multiply_strip<T, kSemiring, Coding::whole, WideIndex>);
    }
  }
  return visit_coding<T>(key.coding, []<Coding kCoding>(std::integral_constant<Coding, kCoding>) {
    return QUARTET_DISPATCH(multiply_strip<T, kSemiring, kCoding, NarrowIndex>);
  });
}

}  // namespace

Kernel select_kernel(const KernelKey& key) {
  return simd::visit_scalar(key.scalar, [&]<class T>(T) {
    return simd::visit_semiring<T>(key.semiring,
                                   [&](auto semiring) { return select_for<T, semiring()>(key); });
  });
}

}  // namespace quartet::formats::regu2d
#endif
