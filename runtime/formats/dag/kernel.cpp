#include "runtime/formats/dag/dag.h"

#include <algorithm>

#include "runtime/simd/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/formats/dag/kernel.cpp"
#include <hwy/foreach_target.h>

#include "runtime/simd/semiring-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quartet::formats::dag::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = simd::HWY_NAMESPACE;

// On a Zen 3, prefetching further than one turn of the banks is slower. Processors with AVX-512 have more
// bandwidth to keep busy.
constexpr std::size_t kLinesAhead = (HWY_TARGET == HWY_AVX3 ? 4 : 1) * kBanks;

// Lane k comes from `yes` if bit first + k of `live` is set, and else from `no`.
template <class L>
HWY_INLINE typename L::Vector select(LaneMask live, std::size_t first, typename L::Vector yes,
                                     typename L::Vector no) {
  if constexpr (simd::kIsComplex<typename L::Element>) {
    using Parts = typename L::Parts;
    return {select<Parts>(live, first, yes.real, no.real), select<Parts>(live, first, yes.imag, no.imag)};
  } else {
    const hn::RebindToUnsigned<typename L::Tag> tag;
    using Bits = hn::TFromD<decltype(tag)>;
    alignas(simd::kCacheLine) static constexpr auto kBits = [] {
      std::array<Bits, kSliceRows> bits{};
      for (std::size_t lane = 0; lane < kSliceRows; ++lane) bits[lane] = Bits{1} << lane;
      return bits;
    }();
    const auto is_live = hn::TestBit(hn::Set(tag, live), hn::Load(tag, kBits.data() + first));
    return hn::IfThenElse(hn::RebindMask(typename L::Tag(), is_live), yes, no);
  }
}

// The sums of as many of a slice's rows as the registers hold.
template <class T, class Ring>
class Sums {
  using L = lanes::Lanes<T, kSliceRows>;
  using Vector = typename L::Vector;
  static constexpr std::size_t kWidth = L::kCount;
  // A complex vector takes two registers.
  static constexpr std::size_t kMostVectors = (kWidth == 1 ? 4 : 8) / (simd::kIsComplex<T> ? 2 : 1);
  static constexpr std::size_t kVectors = std::min(kSliceRows / kWidth, kMostVectors);

 public:
  static constexpr std::size_t kRows = kVectors * kWidth;

  HWY_INLINE Sums(const T* source, std::int64_t first_row, std::size_t first_lane)
      : source_(source), first_row_(first_row), first_lane_(kRows == kSliceRows ? 0 : first_lane) {
    QUARTET_UNROLL
    for (Vector& sum : sums_) sum = L::broadcast(Ring::template empty<T>());
  }

  HWY_INLINE void add_without_values(std::span<const Diagonal> diagonals) {
    for (const Diagonal diagonal : diagonals) add(diagonal, NoValue());
  }

  HWY_INLINE void add_with_scalars(std::span<const Diagonal> diagonals, const T* scalar) {
    for (const Diagonal diagonal : diagonals) add(diagonal, OneValue{L::broadcast(*scalar++)});
  }

  HWY_INLINE void add_with_lines(std::span<const Diagonal> diagonals, const std::uint32_t* number,
                                 const LineBanks<T>& lines) {
    for (const Diagonal diagonal : diagonals) add(diagonal, take_line(lines, *number++));
  }

  // `place` is that of the slice in the partial-sum buffer.
  HWY_INLINE void add_with_pairs(std::span<const Diagonal> diagonals, const std::uint32_t* number,
                                 const LaneMask* partners, const Values<T>& values, std::int64_t main_offset,
                                 std::size_t place) {
    for (const Diagonal diagonal : diagonals) {
      const LaneMask mirrored = *partners++;
      const std::int64_t distance = diagonal.offset - main_offset;
      if (mirrored != 0 && distance < 0) continue;
      const WholeLine line = take_line(values.lines, *number++);
      add(diagonal, line);
      if (mirrored != 0)
        add_to_partners(mirrored, line, source_ + (first_row_ + main_offset),
                        values.partial_sums.at(place + distance));
    }
  }

  HWY_INLINE void store(T* results) const {
    QUARTET_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) L::store(sums_[v], results + first_lane_ + v * kWidth);
  }

 private:
  struct NoValue {};
  struct OneValue {
    HWY_INLINE Vector at(std::size_t /*lane*/) const { return value; }
    Vector value;
  };
  struct WholeLine {
    HWY_INLINE Vector at(std::size_t lane) const { return L::load(line + lane); }
    const T* line;
  };

  HWY_INLINE WholeLine take_line(const LineBanks<T>& lines, std::uint32_t number) const {
    lines.template prefetch<kRows>(number + kLinesAhead, first_lane_);
    return {lines[number]};
  }

  HWY_INLINE void add_to_partners(LaneMask mirrored, WholeLine line, const T* source, T* totals) const {
    const auto with_terms = [&](std::size_t lane) HWY_ATTR {
      return lanes::add_product<Ring, L>(L::load(totals + lane), line.at(lane), L::load(source + lane));
    };
    if (mirrored == kAllLanes) {
      QUARTET_UNROLL
      for (std::size_t lane = first_lane_; lane < first_lane_ + kRows; lane += kWidth)
        L::store(with_terms(lane), totals + lane);
    } else {
      QUARTET_UNROLL
      for (std::size_t lane = first_lane_; lane < first_lane_ + kRows; lane += kWidth)
        L::store(select<L>(mirrored, lane, with_terms(lane), L::load(totals + lane)), totals + lane);
    }
  }

  template <class Value>
  HWY_INLINE void add(Diagonal diagonal, const Value& value) {
    const T* const source = source_ + (first_row_ + diagonal.offset);
    if (diagonal.live == kAllLanes) {
      QUARTET_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) sums_[v] = with_terms(v, value, source);
    } else {
      QUARTET_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        sums_[v] = select<L>(diagonal.live, first_lane_ + v * kWidth, with_terms(v, value, source), sums_[v]);
      }
    }
  }

  template <class Value>
  HWY_INLINE Vector with_terms(std::size_t v, const Value& value, const T* source) const {
    const std::size_t lane = first_lane_ + v * kWidth;
    if constexpr (std::is_same_v<Value, NoValue>) {
      return lanes::add<Ring, L>(sums_[v], L::load(source + lane));
    } else {
      return lanes::add_product<Ring, L>(sums_[v], value.at(lane), L::load(source + lane));
    }
  }

  Vector sums_[kVectors];
  const T* source_;
  std::int64_t first_row_;
  std::size_t first_lane_;
};

template <class T, class Ring>
HWY_INLINE void multiply_slice(const Pattern& pattern, const Values<T>& values, std::size_t slice,
                               const T* source, T* results, std::size_t place) {
  const auto diagonals = pattern.diagonals_of(slice);
  const std::int64_t first_row = pattern.first_row_of(slice);
  if (!diagonals.empty()) {
    // The other diagonals find their source elements where the first left them, in the caches.
    lanes::prefetch_stream<kSliceRows>(source + (first_row + diagonals.front().offset));
  }
  for (std::size_t lane = 0; lane < kSliceRows; lane += Sums<T, Ring>::kRows) {
    Sums<T, Ring> sums(source, first_row, lane);
    if (values.slices.empty()) {
      sums.add_without_values(diagonals);
    } else if (const SliceValues list = values.slices[slice]; list.are_scalars) {
      sums.add_with_scalars(diagonals, values.scalars.data() + list.first);
    } else if (!values.partial_sums.is_used()) {
      sums.add_with_lines(diagonals, values.line_numbers.data() + list.first, values.lines);
    } else {
      sums.add_with_pairs(diagonals, values.line_numbers.data() + list.first,
                          values.pair_masks.data() + values.first_pair_mask[slice], values,
                          pattern.main_offset, place);
    }
    sums.store(results);
  }
}

template <class T, class Ring>
HWY_INLINE void add_loose(const Pattern& pattern, const Values<T>& values, std::size_t strip, const T* source,
                          T* results) {
  using L = lanes::Lanes<T, 1>;
  const std::uint32_t* const column = pattern.loose_columns.data();
  const T* const value = values.loose.data();
  const bool has_values = !values.slices.empty();
  std::size_t entry = pattern.loose_starts[strip].entry;
  for (std::size_t k = pattern.loose_starts[strip].row; k < pattern.loose_starts[strip + 1].row; ++k) {
    const LooseRow row = pattern.loose_rows[k];
    auto sum = L::load(results + row.row);
    for (const std::size_t end = entry + row.entries; entry < end; ++entry) {
      const auto element = L::load(source + column[entry]);
      sum = has_values ? lanes::add_product<Ring, L>(sum, L::load(value + entry), element)
                       : lanes::add<Ring, L>(sum, element);
    }
    L::store(sum, results + row.row);
  }
}

}  // namespace

template <class T, class Ring>
void multiply_strip(const Pattern& pattern, const void* part_values, std::size_t strip,
                    const void* whole_source, void* strip_results) {
  const auto& values = *static_cast<const Values<T>*>(part_values);
  const auto* const source = static_cast<const T*>(whole_source);
  auto* const results = static_cast<T*>(strip_results);
  const std::size_t rows = std::min(kStripRows, pattern.rows - strip * kStripRows);
  const PartialSums<T>& partial_sums = values.partial_sums;
  const std::size_t place = partial_sums.is_used() ? partial_sums.place_of(strip) : 0;
  if (strip == 0) lanes::clear<Ring>(partial_sums.all().data(), partial_sums.all().size());
  std::size_t row = 0;
  for (; row + kSliceRows <= rows; row += kSliceRows) {
    multiply_slice<T, Ring>(pattern, values, (strip * kStripRows + row) / kSliceRows, source, results + row,
                            place + row);
  }
  lanes::clear<Ring>(results + row, rows - row);
  if (partial_sums.is_used()) {
    if (place == 0) lanes::move_terms<Ring>(partial_sums.overflow(), partial_sums.at(0), kSliceRows);
    lanes::move_terms<Ring>(partial_sums.at(place), results, rows);
  }
  add_loose<T, Ring>(pattern, values, strip, source, results);
}

}  // namespace quartet::formats::dag::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quartet::formats::dag {

Kernel select_kernel(const MatrixView& matrix) {
  return simd::visit_kernel(matrix.semiring, matrix.scalar,
                            []<class Ring, class T>() { return QUARTET_DISPATCH(multiply_strip<T, Ring>); });
}

}  // namespace quartet::formats::dag
#endif
