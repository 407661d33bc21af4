#include "runtime/formats/csr/block_kernel.h"

#include <algorithm>
#include <limits>

#include "runtime/formats/csr/kernels.h"
#include "runtime/simd/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/formats/csr/block_kernel.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "runtime/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quartet::formats::csr::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = simd::HWY_NAMESPACE;

// The most vectors that hold sums. Eight hide the latency of their additions, and fit in any register file.
constexpr long kMostVectors = 8;
// How far ahead the matrix is fetched, in entries, and the source, in bytes.
constexpr long kEntriesAhead = 256, kSourceBytesAhead = 4096;
// All the alignment that a user's vector has.
constexpr long kStreamedBytes = 16;

template <class L, class T>
HWY_INLINE void stream(typename L::Vector vector, T* to) {
  if constexpr (L::kCount * sizeof(T) <= kStreamedBytes) {
    hn::Stream(vector, typename L::Tag(), to);
  } else {
    stream<typename L::Half>(L::lower(vector), to);
    stream<typename L::Half>(L::upper(vector), to + L::Half::kCount);
  }
}

// A *panel* is the columns of the block whose sums stay in registers while a row goes by. Its two halves
// overlap as far as it is narrower than its vectors, so no width needs a mask. A *lean* panel has
// values, no scale, and a source that it need not fetch.
template <class T, class Column, long kLanes, long kVectors, bool kLean>
class Panel {
 public:
  static constexpr long kWidth = kLanes * kVectors;

  HWY_INLINE Panel(const QuartetLoop& loop, const BlockStrip& strip, long width)
      : form_(loop.dense),
        columns_(static_cast<const Column*>(loop.csr.columns.data)),
        values_(loop.csr.value_size != 0 ? static_cast<const T*>(loop.csr.values) : kOnes),
        value_step_(loop.csr.value_size != 0 ? 1 : 0),
        spacing_(form_.source.spacing),
        overlap_(kWidth - width),
        fetched_until_(strip.fetches_source ? strip.readable - kAhead - kGroup
                                            : std::numeric_limits<long>::min()),
        streams_(strip.streams && overlap_ == 0 &&
                 (address_of(strip.output.first) | strip.output.spacing * sizeof(T)) % kStreamedBytes == 0),
        scale_(L::broadcast(static_cast<T>(form_.options.scale))) {}

  // Each pointer is to the panel's first column.
  HWY_INLINE void multiply(long start, long end, const T* source, const T* addend, T* output) const {
    Sums sums[kChains];
    QUARTET_UNROLL
    for (long k = 0; k < kChains * kVectors; ++k)
      sums[k / kVectors].of[k % kVectors] = L::broadcast(form_.options.starts_at_zero ? T() : -T());
    const long value_step = kLean ? 1 : value_step_;
    const T* value = at(values_, start * value_step);
    for (; start + kGroup <= end; start += kGroup, value += kGroup * value_step) {
      prefetch<kGroup>(start, value, source);
      QUARTET_UNROLL
      for (long k = 0; k < kGroup; ++k) add(sums[k % kChains], value[k], row_of(source, start + k));
    }
    QUARTET_UNROLL
    for (long k = 0; k < kGroup - 1; ++k) {
      if (start + k >= end) break;
      prefetch<1>(start + k, value, source);
      add(sums[k % kChains], value[k], row_of(source, start + k));
    }
    if constexpr (kChains == 2) {
      QUARTET_UNROLL
      for (long k = 0; k < kVectors; ++k) sums[0].of[k] = hn::Add(sums[0].of[k], sums[1].of[k]);
    }
    store(sums[0], addend, output);
  }

 private:
  using L = lanes::Lanes<T, kLanes>;
  // Narrow panels take several entries in a step, and need a second chain of additions.
  static constexpr long kGroup = std::min(kMostVectors / kVectors, 4L), kChains = std::min(kGroup, 2L);
  static constexpr long kAhead = std::clamp<long>(kSourceBytesAhead / (kWidth * sizeof(T)), 8, 64);
  static constexpr T kOnes[] = {1, 1, 1, 1};

  struct Sums {
    typename L::Vector of[kVectors];
  };

  HWY_INLINE long offset(long vector) const {
    return vector * kLanes - (2 * vector < kVectors ? 0 : overlap_);
  }
  HWY_INLINE const T* row_of(const T* source, long entry) const {
    return at(source, static_cast<long>(columns_[entry]) * spacing_);
  }

  template <long kEntries>
  HWY_INLINE void prefetch(long entry, const T* value, const T* source) const {
    if constexpr (kEntries == kGroup) {
      lanes::prefetch(columns_, entry + kEntriesAhead);
      lanes::prefetch(value, kEntriesAhead);
    }
    if (kLean || entry >= fetched_until_) return;
    QUARTET_UNROLL
    for (long k = 0; k < kEntries; ++k) {
      const T* const later = row_of(source, entry + kAhead + k);
      QUARTET_UNROLL
      for (long lane = 0; lane < kWidth; lane += simd::kCacheLine / sizeof(T)) lanes::prefetch(later, lane);
      lanes::prefetch(later, kWidth - overlap_ - 1);
    }
  }

  HWY_INLINE void add(Sums& sums, T value, const T* source) const {
    const auto factor = kLean ? L::broadcast(value) : hn::Mul(L::broadcast(value), scale_);
    QUARTET_UNROLL
    for (long k = 0; k < kVectors; ++k)
      sums.of[k] = hn::MulAdd(factor, L::load(source + offset(k)), sums.of[k]);
  }

  // The addend may be the output, so all of it is read first.
  HWY_INLINE void store(Sums& sums, const T* addend, T* output) const {
    const auto alpha = L::broadcast(static_cast<T>(form_.options.alpha));
    QUARTET_UNROLL
    for (long k = 0; k < kVectors; ++k) sums.of[k] = hn::Mul(alpha, sums.of[k]);
    if (form_.has_addend) {
      const auto beta = L::broadcast(static_cast<T>(form_.beta));
      QUARTET_UNROLL
      for (long k = 0; k < kVectors; ++k)
        sums.of[k] = hn::MulAdd(beta, L::load(addend + offset(k)), sums.of[k]);
    }
    if (kLanes * sizeof(T) >= kStreamedBytes && streams_) {
      QUARTET_UNROLL
      for (long k = 0; k < kVectors; ++k) stream<L>(sums.of[k], output + k * kLanes);
    } else {
      QUARTET_UNROLL
      for (long k = 0; k < kVectors; ++k) L::store(sums.of[k], output + offset(k));
    }
  }

  const QuartetDenseProduct form_;  // a copy, which no store can change
  const Column* columns_;
  const T* values_;
  long value_step_;  // 0 keeps a matrix with no values on kOnes
  long spacing_, overlap_;
  long fetched_until_;  // earlier entries fetch the source of a later one
  bool streams_;
  typename L::Vector scale_;
};

// Takes as many equal panels as there are from column `first` on. Returns the first column that is left.
template <class T, class Column, long kLanes, long kVectors, bool kLean = false>
HWY_NOINLINE long multiply_panels(const QuartetLoop& loop, const BlockStrip& strip, long first) {
  // Only a narrow panel gains enough to be compiled twice, and only for the usual type of column.
  if constexpr (!kLean && kVectors < kMostVectors && std::is_same_v<Column, std::int32_t>) {
    if (loop.csr.value_size != 0 && loop.dense.options.scale == 1 && !strip.fetches_source)
      return multiply_panels<T, Column, kLanes, kVectors, true>(loop, strip, first);
  }
  using Own = Panel<T, Column, kLanes, kVectors, kLean>;
  const long left = loop.dense.width - first, width = std::min(left, Own::kWidth);
  const long end = kVectors == kMostVectors ? first + left / width * width : first + width;
  const Own panel(loop, strip, width);
  const BlockStrip rows = strip;
  const bool skips_empty_rows = loop.dense.options.skips_empty_rows;
  const T* const source = static_cast<const T*>(loop.dense.source.first);
  for (long row = 0; row + 1 < std::ssize(rows.bounds); ++row) {
    const long start = rows.bounds[row], stop = rows.bounds[row + 1];
    if (skips_empty_rows && start >= stop) continue;
    const auto in = [&](QuartetDenseMatrix block, long lane) {
      return at(static_cast<const T*>(block.first), row * block.spacing + lane);
    };
    long lane = first;
    do
      panel.multiply(start, stop, at(source, lane), in(rows.addend, lane),
                     const_cast<T*>(in(rows.output, lane)));
    while (kVectors == kMostVectors && (lane += width) < end);
  }
  return end;
}

// Picks the narrowest panel that holds the columns from `first` on, or else the widest.
template <class T, class Column, long kWidth = 2>
long multiply_from(const QuartetLoop& loop, const BlockStrip& strip, long first) {
  constexpr long kNative = hn::MaxLanes(hn::ScalableTag<T>()), kLanes = std::min(kWidth / 2, kNative);
  const long left = loop.dense.width - first;
  if constexpr (kWidth < kMostVectors * kNative) {
    if (left > kWidth) return multiply_from<T, Column, 2 * kWidth>(loop, strip, first);
  }
  if constexpr (kWidth >= 4 && kWidth <= kNative) {
    if (left == kWidth) return multiply_panels<T, Column, kWidth, 1>(loop, strip, first);
  }
  return multiply_panels<T, Column, kLanes, kWidth / kLanes>(loop, strip, first);
}

template <class T, class Column>
void multiply_block([[maybe_unused]] const QuartetLoop& loop, [[maybe_unused]] const BlockStrip& strip) {
#if HWY_TARGET != HWY_SCALAR  // With one lane the user's own loop is as good, so that is never chosen.
  for (long first = 0; first < loop.dense.width;) first = multiply_from<T, Column>(loop, strip, first);
#endif
}

}  // namespace quartet::formats::csr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quartet::formats::csr {

BlockKernel find_block_kernel(const QuartetLoop& loop) {
  if (!has_wide_indices(loop.csr) || simd::active_isa() == simd::Isa::baseline) return nullptr;
  return visit_wide_index(loop.csr.columns, [&]<class Column>(Column /*zero*/) {
    return loop.dense.scalar == Scalar::float32 ? QUARTET_DISPATCH(multiply_block<float, Column>)
                                                : QUARTET_DISPATCH(multiply_block<double, Column>);
  });
}

void flush_streams() { hwy::FlushStream(); }

}  // namespace quartet::formats::csr
#endif
