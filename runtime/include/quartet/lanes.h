// The loop over a strip's rows, for a body that can be vectorised.
#pragma once

#include <type_traits>

#include "quartet/strip.h"

// GCC must be told that rows are independent, or it would not vectorise at -O2. Clang tests that for itself;
// told so, it would also take the locals of inlined functions to be independent. It must keep the loop whole.
#ifdef __clang__
#define QUARTET_INDEPENDENT_LANES _Pragma("clang loop unroll(disable)")
#else
#define QUARTET_INDEPENDENT_LANES _Pragma("omp simd")
#endif

// Without FMA, so that each row rounds as it does in the user's own build.
#ifdef __x86_64__
#define QUARTET_VECTOR_TARGET [[gnu::target("avx2")]]
#else
#define QUARTET_VECTOR_TARGET
#endif

namespace quartet {

// Makes the compiler load an array's address before the loop. It cannot vectorise a row that does so under a
// condition.
[[gnu::always_inline]] inline void locate(const volatile void* array) { __asm__ volatile("" : : "r"(array)); }

// A running total that the rows combine into.
template <class Op, class T>
struct Into {
  Into(Op how, T& running) : op(how), total(running) {}
  Op op;
  T& total;
};

namespace detail {

// Row k of a strip combines into lane k % kLanes of each total. More lanes cost more to merge after each
// strip, and fewer start the vector loop more often. The number is the same on every processor.
inline constexpr int kLanes = 32;

// Rows that the runtime has found independent, each of which makes all of the body's stores.
template <class Base>
class VectorStrip : public Base {
 public:
  using Base::Base;

  // As the row stores to its total anyway, a sum need not avoid doing so.
  template <class Op, class Total>
  bool fold(Op /*op*/, Total& total, int k) const {
    return Base::fold(std::conditional_t<std::is_same_v<Op, Sum>, LocalSum, Op>(), total, k);
  }
};

template <class Op, class T>
class Lanes {
 public:
  explicit Lanes(Into<Op, T> into) : op_(into.op), total_(into.total) {
    const T start = Op::kIdempotent ? total_ : Op::template neutral<T>();
    QUARTET_INDEPENDENT_LANES
    for (int lane = 0; lane < kLanes; ++lane) values_[lane] = start;
  }

  // A row works on a copy, so that one that skips an update makes no conditional store. A sum's copy is only
  // the row's own terms: GCC would not vectorise an addition under a condition, but it drops one to -0.0.
  T copy_of(int lane) const { return kIsSum ? Op::template neutral<T>() : values_[lane]; }
  void take_back(int lane, const T& copy) {
    if constexpr (kIsSum) {
      Op::merge(values_[lane], copy);
    } else {
      values_[lane] = copy;
    }
  }

  void end_block() {
    if constexpr (kInRowOrder)
      for (const T& value : values_) Op::merge(total_, value);
  }

  void end_strip() {
    if constexpr (!std::is_empty_v<Op>) {
      // Each merge also changes another total.
      for (const T& value : values_) op_.merge(total_, value);
    } else if constexpr (!kInRowOrder) {
      Op::merge(total_, merged<kLanes>());
    }
  }

 private:
  static constexpr bool kIsSum = std::is_same_v<Op, Sum> && is_real<T>();
  // Which of two zeros is the minimum depends on which came first.
  static constexpr bool kInRowOrder = Op::kOrdered && is_real<T>();

  template <int kCount>
  T merged() {
    if constexpr (kCount == 1) {
      return values_[0];
    } else {
      QUARTET_INDEPENDENT_LANES
      for (int lane = 0; lane < kCount / 2; ++lane) Op::merge(values_[lane], values_[lane + kCount / 2]);
      return merged<kCount / 2>();
    }
  }

  Op op_;
  T& total_;
  alignas(32) T values_[kLanes];
};

template <class Row, class... Op, class... T>
[[gnu::flatten]] inline void run_lane(const Row& row, int k, [[maybe_unused]] int lane,
                                      Lanes<Op, T>&... lanes) {
  [&](T... totals) {
    row(k, totals...);
    (lanes.take_back(lane, totals), ...);
  }(lanes.copy_of(lane)...);
}

template <class Row, class... AnyLanes>
[[gnu::flatten, gnu::always_inline]] inline void run_lanes(int rows, const Row& row, AnyLanes&&... lanes) {
  const int block = sizeof...(lanes) > 0 ? kLanes : rows;
  for (int first = 0; first < rows; first += block) {
    const int count = rows - first < block ? rows - first : block;
    QUARTET_INDEPENDENT_LANES
    for (int lane = 0; lane < count; ++lane) detail::run_lane(row, first + lane, lane, lanes...);
    (lanes.end_block(), ...);
  }
  (lanes.end_strip(), ...);
}

template <class Body, class StripType>
QUARTET_VECTOR_TARGET [[gnu::flatten]] void call_vectorised_body(const void* body, const StripData* data) {
  VectorStrip<StripType> strip(*data);
  (*static_cast<const Body*>(body))(strip);
}

}  // namespace detail

// Calls `row(k, totals...)` for each row of the strip.
template <class StripType, class Row, class... Op, class... T>
[[gnu::flatten, gnu::always_inline]] inline void for_each_row(const StripType& strip, const Row& row,
                                                              Into<Op, T>... into) {
  for (int k = 0; k < strip.size(); ++k) row(k, into.total...);
}

template <class Base, class Row, class... Op, class... T>
[[gnu::always_inline]] inline void for_each_row(const detail::VectorStrip<Base>& strip, const Row& row,
                                                Into<Op, T>... into) {
  detail::run_lanes(strip.size(), row, detail::Lanes<Op, T>(into)...);
}

// A body that does nothing for a strip but call `row(strip, k)` for each of its rows.
template <class Row>
auto each_row(Row row) {
  return [row](auto& strip) {
    const Row local = row;  // so that what it has captured is loaded once, and not in each row
    quartet::for_each_row(strip, [&](int k) { local(strip, k); });
  };
}

}  // namespace quartet
