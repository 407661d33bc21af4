// Reductions and last values on the device. Each team combines its lanes and warps, and the host combines the
// teams. The order depends only on their number, so the result has the same bits on every run.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "quartet/device/warp.h"
#include "quartet/partials.h"

namespace quartet::device {

// The combination of a quartet::Last.
struct Replace : detail::Combination {
  template <class T>
  static void merge(T& total, const T& partial) {
    total = partial;
  }
};

// What some consecutive rows make of a variable. Its alignment lets it cross to the host in one write.
template <class Op, class T>
struct alignas(16) Running {
  enum State : std::uint32_t { kNothing, kCombines, kOverrides };

  QUARTET_DEVICE_INLINE void then(const Running& later) {
    if (later.state == kNothing) return;
    if (state == kNothing || (Op::kResets && later.state == kOverrides)) {
      *this = later;
    } else {
      Op::merge(value, later.value);
    }
  }

  T value = {};
  State state = kNothing;
};

// Stands in for a Reduction or a Last while the body runs one row.
template <class Op, class T>
class RowTotal {
 public:
  using Result = Running<Op, T>;

  QUARTET_DEVICE_INLINE RowTotal(Result& result, T start) : result_(result), start_(start) {}

  template <class Strip>
  QUARTET_DEVICE_INLINE T start(const Strip& /*strip*/) const {
    return start_;
  }
  template <class Strip>
  QUARTET_DEVICE_INLINE void note(const Strip& /*strip*/, const T& value) {
    if (result_.state != Result::kOverrides)
      result_.state = detail::is_nan(value) ? Result::kOverrides : Result::kCombines;
  }
  template <class Strip>
  QUARTET_DEVICE_INLINE void finish(const Strip& /*strip*/, const T& value) {
    result_.value = value;
    if (!Op::kResets && !(Op::kLogical && detail::equal(value, start_))) result_.state = Result::kCombines;
  }

 private:
  Result& result_;
  T start_;
};

// A warp's share of a reduction.
template <class Op, class T>
class WarpTotal {
 public:
  using Result = Running<Op, T>;
  using Row = RowTotal<Op, T>;
  static_assert(sizeof(Result) <= kTotalBytes);

  // Such a warp must be given consecutive rows. Otherwise each lane combines its own until the end.
  static constexpr bool kKeepsOrder = std::is_same_v<Op, Replace> || (Op::kOrdered && detail::is_real<T>());

  QUARTET_DEVICE_INLINE WarpTotal(const Grid& grid, std::size_t number, Word start)
      : results_(grid.results_of(number)), continues_(grid.continues) {
    if constexpr (Op::kIdempotent) {
      __builtin_memcpy(&start_, &start, sizeof(T));
    } else if constexpr (!std::is_same_v<Op, Replace>) {
      start_ = Op::template neutral<T>();
    }
  }

  QUARTET_DEVICE_INLINE Row row(int lane) { return {rows_[lane], start_}; }

  // After the lanes have each run a row, or none.
  QUARTET_DEVICE_INLINE void absorb_rows() {
    if constexpr (kKeepsOrder) fold_into_first(rows_);
    each_lane([&](int lane) {
      if (!kKeepsOrder || lane == 0) totals_[lane].then(rows_[lane]);
      rows_[lane] = Result();
    });
  }

  // Every warp calls it, once it has run all its rows.
  QUARTET_DEVICE_INLINE void hand_in(long warp) {
    fold_into_first(totals_);
    combine_team(warp, continues_, totals_[0], global<Result>(results_) + warp / kWarpsPerTeam);
  }

  // The host's side.
  template <class Partial>
  static Word begin(Partial& partial) {
    partial.reset(0, 1);
    Word start = 0;
    if constexpr (Op::kIdempotent) {
      const T value = partial.start(only_strip());
      __builtin_memcpy(&start, &value, sizeof(T));
    }
    return start;
  }
  template <class Partial>
  static void end(Partial& partial, const Grid& grid, std::size_t number) {
    const auto* const teams = detail::pointer_to<const Result>(grid.results_of(number));
    Result result;
    for (long team = 0; team < grid.teams(); ++team) result.then(teams[team]);
    if (result.state == Result::kNothing) return;
    if constexpr (Op::kResets)
      partial.note(only_strip(),
                   result.state == Result::kOverrides ? std::numeric_limits<T>::quiet_NaN() : T{});
    partial.finish(only_strip(), result.value);
  }

 private:
  static detail::Strip<false> only_strip() { return detail::Strip<false>(detail::StripData()); }

  // The other lanes are left with parts of the result.
  QUARTET_DEVICE_INLINE static void fold_into_first(PerLane<Result>& lanes) {
#pragma nounroll
    for (int distance = 1; distance < kLanes; distance *= 2) {
      PerLane<Result> above = from_above(lanes, distance);
      each_lane([&](int lane) {
        if (lane + distance < kLanes) lanes[lane].then(above[lane]);
      });
    }
  }

  Word results_;
  bool continues_;
  T start_ = {};
  PerLane<Result> rows_, totals_;
};

// The WarpTotal for the type of a Reduction or a Last.
template <class Op, class T>
WarpTotal<Op, T> warp_total_for(const Reduction<Op, T>& reduction);
template <class T>
WarpTotal<Replace, T> warp_total_for(const Last<T>& last);
template <class Partial>
using WarpTotalFor = decltype(warp_total_for(std::declval<Partial&>()));

// What the body's copy of a Reduction or a Last is declared as.
template <class Partial>
using Total = typename WarpTotalFor<Partial>::Row;

}  // namespace quartet::device
