#include "runtime/formats/regu2d/kernel.h"

#include <algorithm>

#include "runtime/simd/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/formats/regu2d/kernel.cpp"
#include <hwy/foreach_target.h>

#include "runtime/simd/semiring-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quartet::formats::regu2d::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = simd::HWY_NAMESPACE;

// A position in an array of coded values.
template <Coding kCoding, class L>
class ValueReader {
  using T = typename L::Element;
  using Vector = typename L::Vector;
  using Stored = std::conditional_t<kCoding == Coding::table, std::uint8_t,
                                    std::conditional_t<kCoding == Coding::single, float, T>>;
  static constexpr bool kStores = kCoding != Coding::absent && kCoding != Coding::same;

 public:
  HWY_INLINE ValueReader(const void* stored, std::int64_t position, const T* table)
      : same_(L::broadcast(kCoding == Coding::same ? *table : T())), table_(table) {
    if constexpr (kStores) next_ = static_cast<const Stored*>(stored) + position;
  }

  // sum (+) (value (x) source), for the values that start `offset` places on.
  template <class Ring>
  HWY_INLINE Vector add_terms(Vector sum, std::size_t offset, Vector source) const {
    if constexpr (kCoding == Coding::absent) {
      return lanes::add<Ring, L>(sum, source);
    } else {
      return lanes::add_product<Ring, L>(sum, load(offset), source);
    }
  }

  template <std::size_t kCount>
  HWY_INLINE void advance() {
    if constexpr (kStores) {
      lanes::prefetch_stream<kCount>(next_);
      next_ += kCount;
    }
  }

 private:
  HWY_INLINE Vector load(std::size_t offset) const {
    if constexpr (kCoding == Coding::same) {
      return same_;
    } else if constexpr (kCoding == Coding::table) {
      return lanes::gather<L>(table_, next_ + offset);
    } else if constexpr (kCoding == Coding::single) {
      using Tag = typename L::Tag;
      return hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<float, Tag>(), next_ + offset));
    } else {
      return L::load(next_ + offset);
    }
  }

  Vector same_;
  const T* table_;
  const Stored* next_ = nullptr;
};

// Walks a strip's arrays once, from start to end.
template <class T, class Ring, Coding kCoding, class Index>
class StripProduct {
 public:
  static HWY_NOINLINE void run(const Strip& strip, const void* values, const T* table, const T* source,
                               T* results) {
    StripProduct product(strip, values, table, source, results);
    if (!strip.first_block_has_all_rows)
      lanes::clear<Ring>(product.results_, strip.end_row - strip.first_row);
    const Run* run = strip.runs.data;
    for (const Block& block : std::span(strip.blocks.data, strip.blocks.size)) {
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
  static constexpr T kEmpty = Ring::template empty<T>();

  // One sum for each lane of a step.
  struct Sums {
    Vector vector[kVectors];
  };

  HWY_INLINE StripProduct(const Strip& strip, const void* values, const T* table, const T* source, T* results)
      : values_(values, strip.first_slot, table),
        columns_(reinterpret_cast<const Index*>(strip.columns.data)),
        rows_(reinterpret_cast<const Index*>(strip.rows.data)),
        live_lanes_(strip.live_lanes.data),
        upcoming_(strip.upcoming.data, strip.upcoming.size),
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
        sums.vector[0] = lanes::add<Ring, L>(sums.vector[0], sums.vector[v]);
      result = lanes::reduce<Ring, L>(sums.vector[0]);
    }
  }

  HWY_INLINE void add_step(Sums& sums) {
    QUARTET_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Vector source = lanes::gather<L>(source_, columns_ + v * kWidth);
      sums.vector[v] = values_.template add_terms<Ring>(sums.vector[v], v * kWidth, source);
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

// Adds the terms of a strip's quads to the results of its blocks.
template <class T, class Ring, Coding kCoding>
class QuadProduct {
 public:
  static HWY_NOINLINE void run(const Strip& strip, const void* values, const T* table, const T* source,
                               T* results) {
    QuadProduct product(strip, values, table, source);
    const NarrowIndex* row = strip.quads.rows.data;
    for (const QuadRun run : strip.quads.runs) {
      for (const NarrowIndex* const end = row + run.rows; row != end; ++row)
        results[*row] = Ring::add(results[*row], product.total(run.quads));
    }
  }

 private:
  using L = lanes::Lanes<T, kQuad>;
  using Vector = typename L::Vector;
  // Sums that the vectors take turns on, so that each need not wait for the last.
  static constexpr std::size_t kChains = 2;

  HWY_INLINE QuadProduct(const Strip& strip, const void* values, const T* table, const T* source)
      : values_(values, strip.first_quad_slot(), table),
        columns_(strip.quads.columns.data),
        source_(source) {}

  // Of the next row.
  HWY_INLINE T total(std::uint32_t quads) {
    Vector sums[kChains];
    QUARTET_UNROLL
    for (Vector& sum : sums) sum = L::broadcast(Ring::template empty<T>());
    for (std::uint32_t pair = 0; pair < quads / 2; ++pair) add<2>(sums);
    if (quads % 2 != 0) add<1>(sums);
    return lanes::reduce<Ring, L>(lanes::add<Ring, L>(sums[0], sums[1]));
  }

  template <std::size_t kCount>
  HWY_INLINE void add(Vector* sums) {
    QUARTET_UNROLL
    for (std::size_t k = 0; k < kCount * kQuad; k += L::kCount) {
      Vector& sum = sums[k / L::kCount % kChains];
      sum = values_.template add_terms<Ring>(sum, k, L::load(source_ + columns_[k / kQuad] + k % kQuad));
    }
    columns_ += kCount;
    values_.template advance<kCount * kQuad>();
  }

  ValueReader<kCoding, L> values_;
  const std::uint32_t* columns_;
  const T* source_;
};

}  // namespace

template <class T, class Ring, Coding kCoding, class Index>
void multiply_strip(const Strip& strip, const void* values, const void* table, const void* source,
                    void* results) {
  const auto run = [&](auto product) {
    product(strip, values, static_cast<const T*>(table), static_cast<const T*>(source),
            static_cast<T*>(results));
  };
  run(StripProduct<T, Ring, kCoding, Index>::run);
  if (strip.quads.runs.size != 0) run(QuadProduct<T, Ring, kCoding>::run);
}

}  // namespace quartet::formats::regu2d::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quartet::formats::regu2d {

template <class T, class Ring, Coding kCoding, class Index = NarrowIndex>
static Kernel compiled() {
  return QUARTET_DISPATCH(multiply_strip<T, Ring, kCoding, Index>);
}

Kernel select_kernel(const MatrixView& matrix, Coding coding, bool narrow_indices) {
  return simd::visit_kernel(matrix.semiring, matrix.scalar, [&]<class Ring, class T>() -> Kernel {
    if constexpr (kHasWideKernels<Ring, T>) {
      if (!narrow_indices)
        return coding == Coding::same ? compiled<T, Ring, Coding::same, WideIndex>()
                                      : compiled<T, Ring, Coding::whole, WideIndex>();
    }
    // Only the codings that choose_coding() gives for T.
    if constexpr (simd::kIsComplex<T>) {
      if (coding == Coding::absent) return compiled<T, Ring, Coding::absent>();
    } else {
      if (coding == Coding::same) return compiled<T, Ring, Coding::same>();
      if (coding == Coding::table) return compiled<T, Ring, Coding::table>();
    }
    if constexpr (std::is_same_v<T, double>) {
      if (coding == Coding::single) return compiled<T, Ring, Coding::single>();
    }
    return compiled<T, Ring, Coding::whole>();
  });
}

}  // namespace quartet::formats::regu2d
#endif
