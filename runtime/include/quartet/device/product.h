// A warp's product of one slice with the source.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quartet/device/warp.h"
#include "quartet/layouts/slices.h"
#include "quartet/semiring.h"

namespace quartet::device {

using formats::Coding;
using formats::FlatMatrix;
using formats::slices::Diagonal;
using formats::slices::Slice;
static_assert(formats::slices::kLanes == kLanes);

// Its results mean what those of the host's formats do: a NaN among a row's terms gives NaN, and an empty row
// the neutral value. The source, `kernel[column]`, is evaluated only for columns that have an entry.
// If the columns are ranked, it is an array of the source's elements by rank, and there are no diagonals.
template <class T, class Ring, class Kernel, bool kIsRanked = false>
class SliceProduct {
 public:
  QUARTET_DEVICE_INLINE SliceProduct(const FlatMatrix& matrix, Kernel& kernel)
      : matrix_(matrix), kernel_(kernel) {}

  // Each row's result is in its first lane.
  QUARTET_DEVICE_INLINE PerLane<T> multiply(const Slice& slice) const {
    PerLane<T> sums;
    each_lane([&](int lane) {
      T sum = Ring::template empty<T>();
      if ((slice.flags & Slice::kSumsPieces) != 0) {
        add_pieces(slice, lane, sum);
      } else if constexpr (kIsRanked) {
        add_steps(slice, slice.first_value, lane, sum);
      } else {
        const bool has_scalars = (slice.flags & Slice::kScalars) != 0;
        has_scalars ? add_diagonals<true>(slice, lane, sum) : add_diagonals<false>(slice, lane, sum);
        add_steps(slice, Word{slice.first_value} + (has_scalars ? 0U : slice.diagonals), lane, sum);
      }
      sums[lane] = sum;
    });
    for (int distance = 1; distance < slice.widest; distance *= 2) {
      PerLane<T> above = from_above(sums, distance);
      each_lane([&](int lane) {
        const int rest_of_row = __builtin_ctz(slice.heads >> lane >> 1 | 1U << (kLanes - 1 - lane));
        if (distance <= rest_of_row) sums[lane] = Ring::add(sums[lane], above[lane]);
      });
    }
    return sums;
  }

 private:
  // A *batch* is the steps whose loads are under way together. More hide more latency, and take registers
  // that other warps could have. Diagonals with scalars need none for their values.
  static constexpr int kBatch = 4, kScalarBatch = 8;

  QUARTET_DEVICE_INLINE T term(T value, T source) const {
    if constexpr (detail::kIsComplex<T>) {
      if (static_cast<Coding>(matrix_.coding) == Coding::absent) return source;
    }
    return Ring::term(value, source);
  }

  // Calls `work(k, step)` for each place in a batch that starts with step `first`. Past the last of `steps`
  // that one is loaded again, as a branch between two loads might make the second wait for the first.
  template <int kSize, class Work>
  QUARTET_DEVICE_INLINE static void each_step(int first, int steps, const Work& work) {
#pragma unroll
    for (int k = 0; k < kSize; ++k) work(k, first + k < steps ? first + k : steps - 1);
  }

  // A lane's part of a batch, in an array of steps that starts at step `place`.
  template <class Stored, class Loaded>
  QUARTET_DEVICE_INLINE static void load(Word array, Word place, int lane, int first, int steps,
                                         Loaded (&batch)[kBatch]) {
    const Stored* const own = global<const Stored>(array) + place * kLanes + lane;
    each_step<kBatch>(first, steps, [&](int k, int step) { batch[k] = stream(own + step * kLanes); });
  }

  QUARTET_DEVICE_INLINE void load_values(Word place, int lane, int first, int steps,
                                         T (&values)[kBatch]) const {
    const auto coding = static_cast<Coding>(matrix_.coding);
    if (coding == Coding::whole) return load<T>(matrix_.values, place, lane, first, steps, values);
    if constexpr (std::is_same_v<T, double>) {
      if (coding == Coding::single) return load<float>(matrix_.values, place, lane, first, steps, values);
    }
    if constexpr (!detail::kIsComplex<T>) {
      std::uint32_t codes[kBatch] = {};
      if (coding == Coding::table) load<std::uint8_t>(matrix_.values, place, lane, first, steps, codes);
      each_step<kBatch>(first, steps,
                        [&](int k, int /*step*/) { values[k] = global<const T>(matrix_.table)[codes[k]]; });
    }
  }

  // All sources are asked for before any is used. `value(k, step)` gives the values.
  template <int kSize, class Value>
  QUARTET_DEVICE_INLINE void add_batch(long base, const std::uint32_t (&columns)[kSize],
                                       const bool (&is_live)[kSize], int first, int steps, const Value& value,
                                       T& sum) const {
    T sources[kSize] = {};
    each_step<kSize>(first, steps, [&](int k, int /*step*/) {
      if (is_live[k]) sources[k] = kernel_[base + columns[k]];
    });
    each_step<kSize>(first, steps, [&](int k, int step) {
      const T next = Ring::add(sum, term(value(k, step), sources[k]));
      sum = is_live[k] ? next : sum;
    });
  }

  template <bool kHasScalars>
  QUARTET_DEVICE_INLINE void add_diagonals(const Slice& slice, int lane, T& sum) const {
    constexpr int kSize = kHasScalars ? kScalarBatch : kBatch;
    const Diagonal* const diagonals = global<const Diagonal>(matrix_.diagonals) + slice.first_diagonal;
    const T* const scalars = global<const T>(matrix_.scalars) + slice.first_scalar;
    const std::uint32_t row = slice.first_row + static_cast<std::uint32_t>(lane);
    const int count = slice.diagonals;
#pragma nounroll
    for (int first = 0; first < count; first += kSize) {
      std::uint32_t columns[kSize];
      bool is_live[kSize];
      each_step<kSize>(first, count, [&](int k, int step) {
        const Diagonal diagonal = diagonals[step];
        columns[k] = row + static_cast<std::uint32_t>(diagonal.offset);
        is_live[k] = ((first + k < count ? diagonal.live : 0) >> lane & 1) != 0;
      });
      T values[kBatch] = {};
      if constexpr (!kHasScalars) load_values(slice.first_value, lane, first, count, values);
      const auto value = [&](int k, int step) { return kHasScalars ? scalars[step] : values[k]; };
      add_batch(matrix_.column_base, columns, is_live, first, count, value, sum);
    }
  }

  // Their values start at step `place`.
  QUARTET_DEVICE_INLINE void add_steps(const Slice& slice, Word place, int lane, T& sum) const {
    const Word own_columns = matrix_.columns + Word{slice.first_column} * kLanes * sizeof(std::uint16_t);
    const bool is_narrow = (slice.flags & Slice::kNarrow) != 0;
    const std::uint32_t padding = is_narrow ? UINT16_MAX : UINT32_MAX;
    const int count = slice.steps;
#pragma nounroll
    for (int first = 0; first < count; first += kBatch) {
      std::uint32_t columns[kBatch];
      if (is_narrow) {
        load<std::uint16_t>(own_columns, 0, lane, first, count, columns);
      } else {
        load<std::uint32_t>(own_columns, 0, lane, first, count, columns);
      }
      T values[kBatch] = {};
      load_values(place, lane, first, count, values);
      bool is_live[kBatch];
      each_step<kBatch>(first, count, [&](int k, int /*step*/) {
        is_live[k] = first + k < count && columns[k] != padding;
      });
      const auto value = [&](int k, int /*step*/) { return values[k]; };
      add_batch((kIsRanked ? 0 : matrix_.column_base) + slice.lowest_column, columns, is_live, first, count,
                value, sum);
    }
  }

  QUARTET_DEVICE_INLINE void add_pieces(const Slice& slice, int lane, T& sum) const {
    const T* const pieces = global<const T>(matrix_.pieces) + slice.first_column;
    for (auto piece = static_cast<std::uint32_t>(lane); piece < slice.first_value; piece += kLanes)
      sum = Ring::add(sum, pieces[piece]);
  }

  const FlatMatrix& matrix_;
  Kernel& kernel_;
};

}  // namespace quartet::device
