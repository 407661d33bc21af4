// Counts the iterations of a forall, and follows the variables that advance with them.
#pragma once

#include <limits>
#include <type_traits>
#include <utility>

#include "quartet/description.h"
#include "quartet/extent.h"

namespace quartet {

class Rows : public QuartetRows {
 public:
  // The loop goes on while its counter is <, <=, >, >= or != the bound.
  static constexpr Rows below(long from, long bound, long by) { return {from, bound, by, Test::below}; }
  static constexpr Rows up_to(long from, long bound, long by) { return {from, bound, by, Test::up_to}; }
  static constexpr Rows above(long from, long bound, long by) { return {from, bound, by, Test::above}; }
  static constexpr Rows down_to(long from, long bound, long by) { return {from, bound, by, Test::down_to}; }
  static constexpr Rows until(long from, long bound, long by) { return {from, bound, by, Test::until}; }

  // The counter and the bound are compared as unsigned 64-bit numbers.
  constexpr Rows as_unsigned() const {
    Rows rows = *this;
    rows.unsigned_ = true;
    rows.count = fits_ ? rows.count_rows() : kUncountable;
    return rows;
  }

  // It is the counter plus `shift` that is compared, with the bound plus `shift`. Either may wrap.
  constexpr Rows shifted(long shift) const {
    Rows rows = *this;
    rows.shift_ = shift;
    rows.count = fits_ ? rows.count_rows() : kUncountable;
    return rows;
  }

  // The counter is a T, so the loop cannot be counted if it would leave T's range.
  template <class T>
  constexpr Rows within() const {
    Rows rows = *this;
    if (count > 0 && static_cast<long>(static_cast<T>(end())) != end()) {
      rows.fits_ = false;
      rows.count = kUncountable;
    }
    return rows;
  }

 private:
  enum class Test : unsigned char { below, up_to, above, down_to, until };
  static constexpr long kUncountable = -1;
  static constexpr unsigned long kMostRows = std::numeric_limits<long>::max();

  constexpr Rows(long start, long bound, long stride, Test test)
      : QuartetRows{start, stride, 0}, bound_(bound), test_(test) {
    count = count_rows();
  }

  static constexpr unsigned long bits(long value) { return static_cast<unsigned long>(value); }

  // Maps counters onto unsigned numbers that rise as the loop proceeds.
  constexpr unsigned long rank(long value, bool rising) const {
    const unsigned long ordered = (bits(value) + bits(shift_)) ^ (unsigned_ ? 0 : kMostRows + 1);
    return rising ? ordered : ~ordered;
  }

  constexpr long count_rows() const {
    const bool rising = test_ == Test::until ? step > 0 : test_ == Test::below || test_ == Test::up_to;
    const bool inclusive = test_ == Test::up_to || test_ == Test::down_to;
    const unsigned long from = rank(first, rising), to = rank(bound_, rising);
    if (from == to ? !inclusive : from > to && test_ != Test::until) return 0;
    if (step == 0 || (step > 0) != rising) return kUncountable;

    const unsigned long stride = rising ? bits(step) : 0 - bits(step);
    const unsigned long last_row = (to - from - (inclusive ? 0 : 1)) / stride;
    const bool ends = test_ == Test::until ? to - from <= kMostRows && (to - from) % stride == 0
                                           : last_row < ~from / stride;
    return ends && last_row < kMostRows ? static_cast<long>(last_row + 1) : kUncountable;
  }

  long bound_ = 0;
  long shift_ = 0;
  Test test_ = Test::below;
  bool unsigned_ = false;
  bool fits_ = true;
};

// A variable that advances by `step` with every row: an integer, a pointer or a contiguous iterator.
template <class T>
class Cursor {
 public:
  Cursor(T start, long step) : start_(std::move(start)), step_(step) {}

  T at(long row) const {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      using Bits = unsigned long;
      return static_cast<T>(static_cast<Bits>(start_) + static_cast<Bits>(row) * static_cast<Bits>(step_));
    } else {
      return start_ + row * step_;
    }
  }

 private:
  T start_;
  long step_;
};

// Moves on an object of any other class by its one member that changes. The class's own operators may be
// missing, or take other steps than the loop does.
template <class Member, class T>
void advance_member(T& object, long byte_offset, long step, long rows) {
  void* const place = reinterpret_cast<char*>(__builtin_addressof(object)) + byte_offset;
  Member member;
  __builtin_memcpy(&member, place, sizeof(Member));
  member = Cursor(member, step).at(rows);
  __builtin_memcpy(place, &member, sizeof(Member));
}

}  // namespace quartet
