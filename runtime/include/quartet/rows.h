// The iterations of a forall. A *counter* is the value of the user's loop variable; a *row* is the number of
// an iteration, from 0.
#pragma once

#include <limits>
#include <type_traits>
#include <utility>

#include "quartet/extent.h"

namespace quartet {

class Rows {
 public:
  constexpr Rows() = default;

  // The loop goes on while its counter is <, <=, >, >= or != the bound.
  static constexpr Rows below(long first, long bound, long step) { return {first, bound, step, Test::below}; }
  static constexpr Rows up_to(long first, long bound, long step) { return {first, bound, step, Test::up_to}; }
  static constexpr Rows above(long first, long bound, long step) { return {first, bound, step, Test::above}; }
  static constexpr Rows down_to(long first, long bound, long step) {
    return {first, bound, step, Test::down_to};
  }
  static constexpr Rows until(long first, long bound, long step) { return {first, bound, step, Test::until}; }

  // The counter and the bound are compared as unsigned 64-bit numbers.
  constexpr Rows as_unsigned() const {
    Rows rows = *this;
    rows.unsigned_ = true;
    rows.count_ = fits_ ? rows.count_rows() : kUncountable;
    return rows;
  }

  // It is the counter plus `shift` that is compared, with the bound plus `shift`. Either may wrap.
  constexpr Rows shifted(long shift) const {
    Rows rows = *this;
    rows.shift_ = shift;
    rows.count_ = fits_ ? rows.count_rows() : kUncountable;
    return rows;
  }

  // The counter is a T, so the loop cannot be counted if it would leave T's range.
  template <class T>
  constexpr Rows within() const {
    Rows rows = *this;
    if (count_ > 0 && static_cast<long>(static_cast<T>(end())) != end()) {
      rows.fits_ = false;
      rows.count_ = kUncountable;
    }
    return rows;
  }

  constexpr bool countable() const { return count_ != kUncountable; }
  constexpr long count() const { return count_; }
  constexpr long step() const { return step_; }
  constexpr long counter(long row) const { return static_cast<long>(bits(first_) + bits(row) * bits(step_)); }
  constexpr long first() const { return first_; }
  constexpr long last() const { return counter(count_ - 1); }
  constexpr long end() const { return counter(count_); }

 private:
  enum class Test : unsigned char { below, up_to, above, down_to, until };
  static constexpr long kUncountable = -1;
  static constexpr unsigned long kMostRows = std::numeric_limits<long>::max();

  constexpr Rows(long first, long bound, long step, Test test)
      : first_(first), bound_(bound), step_(step), test_(test) {
    count_ = count_rows();
  }

  static constexpr unsigned long bits(long value) { return static_cast<unsigned long>(value); }

  // Maps counters onto unsigned numbers that rise as the loop proceeds.
  constexpr unsigned long rank(long value, bool rising) const {
    const unsigned long ordered = (bits(value) + bits(shift_)) ^ (unsigned_ ? 0 : kMostRows + 1);
    return rising ? ordered : ~ordered;
  }

  constexpr long count_rows() const {
    const bool rising = test_ == Test::until ? step_ > 0 : test_ == Test::below || test_ == Test::up_to;
    const bool inclusive = test_ == Test::up_to || test_ == Test::down_to;
    const unsigned long from = rank(first_, rising), to = rank(bound_, rising);
    if (from == to ? !inclusive : from > to && test_ != Test::until) return 0;
    if (step_ == 0 || (step_ > 0) != rising) return kUncountable;

    const unsigned long stride = rising ? bits(step_) : 0 - bits(step_);
    const unsigned long last_row = (to - from - (inclusive ? 0 : 1)) / stride;
    const bool ends = test_ == Test::until ? to - from <= kMostRows && (to - from) % stride == 0
                                           : last_row < ~from / stride;
    return ends && last_row < kMostRows ? static_cast<long>(last_row + 1) : kUncountable;
  }

  long first_ = 0;
  long bound_ = 0;
  long step_ = 1;
  long shift_ = 0;
  long count_ = 0;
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
