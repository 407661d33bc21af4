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
    StripProduct product(strip, values, static_cast<const T*>(table), static_cast<T*>(results));
    product.clear(strip.end_row - strip.first_row);
    const Run* run = strip.runs;
    for (const Block& block : strip.blocks) {
      product.source_ = static_cast<const T*>(source) + block.first_column;
      for (const Run* end = run + block.group_runs; run != end; ++run) product.add_groups(*run);
      for (const Run* end = run + block.left_over_runs; run != end; ++run) product.add_left_over(*run);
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

  HWY_INLINE StripProduct(const Strip& strip, const void* values, const T* table, T* results)
      : values_(values, strip.first_slot, table),
        columns_(static_cast<const Index*>(strip.columns)),
        rows_(static_cast<const Index*>(strip.rows)),
        live_lanes_(strip.live_lanes),
        results_(results) {}

  // May run into the slack behind the results.
  HWY_INLINE void clear(std::size_t rows) {
    for (std::size_t row = 0; row < rows; row += kWidth) L::store(L::broadcast(kEmpty), results_ + row);
  }

  HWY_INLINE void add_groups(Run run) {
    for (std::uint32_t group = 0; group < run.count; ++group) {
      Sums sums;
      QUARTET_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v)
        sums.vector[v] = lanes::gather<L>(results_, rows_ + v * kWidth);
      for (std::uint32_t step = 0; step < run.shortest; ++step) add_step(sums);
      for (std::uint32_t step = run.shortest; step < run.longest; ++step)
        add_padded_step(sums, *live_lanes_++);
      QUARTET_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v)
        lanes::scatter<L>(sums.vector[v], results_, rows_ + v * kWidth);
      rows_ += kLanes;
    }
  }

  HWY_INLINE void add_left_over(Run run) {
    for (std::uint32_t segment = 0; segment < run.count; ++segment) {
      T& result = results_[*rows_++];
      Sums sums;
      QUARTET_UNROLL
      for (Vector& sum : sums.vector) sum = L::broadcast(kEmpty);
      sums.vector[0] = L::splice(1, L::broadcast(result), sums.vector[0]);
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
  const T* source_ = nullptr;
  T* results_;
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
  if (key.narrow_indices) {
    return visit_coding<T>(key.coding, []<Coding kCoding>(std::integral_constant<Coding, kCoding>) {
      return QUARTET_DISPATCH(multiply_strip<T, kSemiring, kCoding, NarrowIndex>);
    });
  }
  if (key.coding == Coding::absent)
    return QUARTET_DISPATCH(multiply_strip<T, kSemiring, Coding::absent, WideIndex>);
  return QUARTET_DISPATCH(multiply_strip<T, kSemiring, Coding::whole, WideIndex>);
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
