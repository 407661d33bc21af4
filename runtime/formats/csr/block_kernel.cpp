#include "runtime/formats/csr/block_kernel.h"

#include <algorithm>
#include <limits>

#include "runtime/formats/csr/kernels.h"
#include "runtime/simd/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/formats/csr/block_kernel.cpp"
#include <hwy/foreach_target.h>

#include "runtime/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quartet::formats::csr::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = simd::HWY_NAMESPACE;

// Half of the vectors that hold sums. Eight hide the latency of their additions, and fit in any register
// file.
constexpr long kHalfPanelVectors = 4;
// How far ahead the matrix is fetched, in entries, and the source, in bytes.
constexpr long kEntriesAhead = 256, kSourceBytesAhead = 4096;

// A *panel* is the columns of the block whose sums stay in registers while a row goes by. It has two halves
// of kHalf columns. They overlap as far as the panel is narrower than both, so no width needs a mask.
template <class T, class Column, long kHalf>
class Panel {
 public:
  HWY_INLINE Panel(const detail::Loop& loop, long first, long width)
      : columns_(static_cast<const Column*>(loop.csr.columns.data)),
        values_(loop.csr.value_size != 0 ? static_cast<const T*>(loop.csr.values) : &kOne),
        value_mask_(loop.csr.value_size != 0 ? -1 : 0),
        source_(at(static_cast<const T*>(loop.block.source.first), first)),
        spacing_(loop.block.source.spacing),
        second_half_(width - kHalf),
        scale_(L::broadcast(static_cast<T>(loop.block.options.scale))) {}

  // Entries before `fetched_until` fetch the source of a later one.
  HWY_INLINE void multiply(long start, long end, long fetched_until, T* sums) const {
    Sums even = empty_sums(), odd = even;
    prefetch_matrix(start);
    // Narrow panels need a second chain of additions.
    for (; kVectors < kHalfPanelVectors && start + 1 < end; start += 2) {
      prefetch_matrix(start);
      add(even, start, fetched_until);
      add(odd, start + 1, fetched_until);
    }
    for (; start < end; ++start) add(even, start, fetched_until);
    QUARTET_UNROLL
    for (long k = 0; k < 2 * kVectors; ++k)
      L::store(kVectors < kHalfPanelVectors ? hn::Add(even.of[k], odd.of[k]) : even.of[k], sums + offset(k));
  }

  static constexpr long kAhead = std::clamp<long>(kSourceBytesAhead / (2 * kHalf * sizeof(T)), 8, 64);

 private:
  using L = lanes::Lanes<T, kHalf>;
  static constexpr long kLanes = L::kCount, kVectors = kHalf / kLanes;
  static constexpr T kOne = 1;

  struct Sums {
    typename L::Vector of[2 * kVectors];
  };

  static HWY_INLINE Sums empty_sums() {
    Sums sums;
    QUARTET_UNROLL
    for (long k = 0; k < 2 * kVectors; ++k) sums.of[k] = L::broadcast(-T());
    return sums;
  }

  HWY_INLINE long offset(long vector) const {
    return vector < kVectors ? vector * kLanes : second_half_ + (vector - kVectors) * kLanes;
  }
  HWY_INLINE const T* source_of(long entry) const {
    return at(source_, static_cast<long>(columns_[entry]) * spacing_);
  }

  HWY_INLINE void prefetch_matrix(long entry) const {
    lanes::prefetch(columns_, entry + kEntriesAhead);
    lanes::prefetch(values_, (entry + kEntriesAhead) & value_mask_);
  }

  HWY_INLINE void add(Sums& sums, long entry, long fetched_until) const {
    if (entry < fetched_until) {
      const T* const later = source_of(entry + kAhead);
      QUARTET_UNROLL
      for (long k = 0; k < 2 * kHalf; k += simd::kCacheLine / sizeof(T)) lanes::prefetch(later, k);
      lanes::prefetch(later, second_half_ + kHalf - 1);
    }
    const auto value = hn::Mul(L::broadcast(values_[entry & value_mask_]), scale_);
    const T* const source = source_of(entry);
    QUARTET_UNROLL
    for (long k = 0; k < 2 * kVectors; ++k)
      sums.of[k] = hn::MulAdd(value, L::load(source + offset(k)), sums.of[k]);
  }

  const Column* columns_;
  const T* values_;
  long value_mask_;  // keeps a matrix with no values on kOne
  const T* source_;
  long spacing_, second_half_;
  typename L::Vector scale_;
};

// Takes the columns from `first` on, with the narrowest panel that holds them, or else with the widest.
// Returns how many it took.
template <class T, class Column, long kHalf = 1>
HWY_NOINLINE long multiply_panel(const detail::Loop& loop, const BlockStrip& strip, long first) {
  const long width = loop.block.width;
  if constexpr (kHalf < kHalfPanelVectors * static_cast<long>(hn::MaxLanes(hn::ScalableTag<T>()))) {
    if (width - first > 2 * kHalf) return multiply_panel<T, Column, 2 * kHalf>(loop, strip, first);
  }
  const long taken = std::min(width - first, 2 * kHalf);
  const Panel<T, Column, kHalf> panel(loop, first, taken);
  const long fetched_until =
      strip.fetches_source ? strip.readable - panel.kAhead : std::numeric_limits<long>::min();
  const std::span bounds = strip.bounds;
  T* sums = static_cast<T*>(strip.sums) + first;
  for (std::size_t row = 0; row + 1 < bounds.size(); ++row, sums += width)
    panel.multiply(bounds[row], bounds[row + 1], fetched_until, sums);
  return taken;
}

template <class T, class Column>
void multiply_block([[maybe_unused]] const detail::Loop& loop, [[maybe_unused]] const BlockStrip& strip) {
#if HWY_TARGET != HWY_SCALAR  // With one lane the user's own loop is as good, so that is never chosen.
  for (long first = 0; first < loop.block.width;) first += multiply_panel<T, Column>(loop, strip, first);
#endif
}

template <class L, class T>
HWY_INLINE void blend_lanes(const detail::BlockForm& form, const T* sums, const T* addend, T* results,
                            long& k, long count) {
  const auto start = L::broadcast(form.options.starts_at_zero ? T() : -T());
  const auto alpha = L::broadcast(static_cast<T>(form.options.alpha)),
             beta = L::broadcast(static_cast<T>(form.beta));
  const bool has_addend = form.has_addend;
  for (constexpr long kLanes = L::kCount; k + kLanes <= count; k += kLanes) {
    const auto product = hn::Mul(alpha, hn::Add(start, L::load(sums + k)));
    L::store(has_addend ? hn::MulAdd(beta, L::load(addend + k), product) : product, results + k);
  }
}

template <class T>
void blend(const detail::BlockForm& form, const void* sums, const void* addend, void* results, long count) {
  long done = 0;
  const auto *const own = static_cast<const T*>(sums), *const other = static_cast<const T*>(addend);
  blend_lanes<lanes::Lanes<T, 8>>(form, own, other, static_cast<T*>(results), done, count);
  blend_lanes<lanes::Lanes<T, 1>>(form, own, other, static_cast<T*>(results), done, count);
}

}  // namespace quartet::formats::csr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quartet::formats::csr {

BlockKernel find_block_kernel(const detail::Loop& loop) {
  if (!has_wide_indices(loop.csr) || simd::active_isa() == simd::Isa::baseline) return nullptr;
  return visit_wide_index(loop.csr.columns, [&]<class Column>(Column /*zero*/) {
    return loop.block.scalar == Scalar::float32 ? QUARTET_DISPATCH(multiply_block<float, Column>)
                                                : QUARTET_DISPATCH(multiply_block<double, Column>);
  });
}

void blend(const detail::BlockForm& form, const void* sums, const void* addend, void* results, long count) {
  (form.scalar == Scalar::float32 ? QUARTET_DISPATCH(blend<float>) : QUARTET_DISPATCH(blend<double>))(
      form, sums, addend, results, count);
}

}  // namespace quartet::formats::csr
#endif
