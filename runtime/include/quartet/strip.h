// The forms in which a body is handed a QuartetStrip.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quartet/combine.h"
#include "quartet/description.h"

namespace quartet::detail {

// One row's total before and after the entry loop, for QUARTET_CHECK.
struct CheckedRow {
  struct Number {
    double real = 0, imaginary = 0;
  };
  Number start, by_kernel, as_written;
  bool single_precision = false;
  int place = 0;  // among the totals of a general product
};

// Stops the program if the kernel and the user's loop disagree.
void check_row(const Checker& checker, long row, const CheckedRow& totals);

// The body runs its own entry loops.
template <bool kListed>
class Strip {
 public:
  explicit Strip(const StripData& data) : data_(data) {}

  int size() const { return data_.size; }
  int part() const { return data_.part; }
  long ordinal(int k) const { return data_.first_row + offset(k); }

  // Computed in T, so that the compiler can vectorise the body. No strip is long enough to overflow it.
  template <class T, class Step>
  T counter(int k, Step step) const {
    if constexpr (kListed || std::is_enum_v<T>) {
      return static_cast<T>(data_.first_counter + offset(k) * static_cast<long>(step));
    } else {
      return static_cast<T>(static_cast<T>(data_.first_counter) + static_cast<T>(k) * static_cast<T>(step));
    }
  }

  // True if the k-th row's entries have been combined into `total`, so that its entry loop must be skipped.
  // A sweep may also name the variable that the loop picks a value into.
  template <class Op, class Total, class... Picked>
  static constexpr bool fold(Op /*op*/, const Total& /*total*/, int /*k*/, const Picked&... /*picked*/) {
    return false;
  }
  // Stands around a value of the matrix that the k-th row of a sweep reads outside its entry loop.
  template <class T>
  static const T& picked(int /*k*/, const T& in_place) {
    return in_place;
  }
  // Follows the entry loop when fold() returned false.
  template <class Total>
  static void verify(const Total& /*total*/, int /*k*/) {}

 protected:
  const StripData& data() const { return data_; }

 private:
  long offset(int k) const { return kListed ? data_.listed_rows[k] : k; }

  StripData data_;
};

// A kernel has run the entry loops.
template <class Result, bool kListed>
class KernelStrip : public Strip<kListed> {
 public:
  using Strip<kListed>::Strip;

  template <class Op, class Total>
  bool fold(Op op, Total& total, int k) const {
    return fold_result<Op>(total, result(op, k));
  }

  template <class Op>
  Result result(Op /*op*/, int k) const {
    return static_cast<const Result*>(this->data().results)[k];
  }
};

// Holds a kernel's result for a row against that of the row's own entry loop. It stays out of line, so that
// a helper with an offer can still be inlined.
class RowCheck {
 public:
  template <class Op, class Total, class Result>
  [[gnu::noinline, gnu::cold]] void before_loop(Total total, Result result) {
    Total folded = total;
    comparable_ = fold_result<Op>(folded, result);
    totals_.start = number(total);
    totals_.by_kernel = number(folded);
  }

  template <class Total>
  [[gnu::noinline, gnu::cold]] void after_loop(Total total, const Checker& checker, long row, int place = 0) {
    totals_.place = place;
    totals_.as_written = number(total);
    totals_.single_precision = std::is_same_v<Total, float>;
    if (comparable_) check_row(checker, row, totals_);
  }

 private:
  template <class T>
  static CheckedRow::Number number(const T& value) {
    if constexpr (kIsComplex<T>) {
      return {static_cast<double>(value.real()), static_cast<double>(value.imag())};
    } else {
      return {static_cast<double>(value), 0};
    }
  }

  CheckedRow totals_;
  bool comparable_ = false;
};

// Both run them, and must agree.
template <class Result, bool kListed>
class CheckStrip : public KernelStrip<Result, kListed> {
 public:
  using KernelStrip<Result, kListed>::KernelStrip;

  template <class Op, class Total, class... Picked>
  bool fold(Op op, const Total& total, int k, const Picked&... /*picked*/) {
    check_.before_loop<Op>(total, this->result(op, k));
    return false;
  }
  template <class Total>
  void verify(const Total& total, int k) {
    check_.after_loop(total, checker(), this->ordinal(k));
  }

  RowCheck& check() { return check_; }
  const Checker& checker() const { return *this->data().checker; }

 private:
  RowCheck check_;
};

template <class Body, class StripType>
void call_body(const void* body, const StripData* data) {
  StripType strip(*data);
  (*static_cast<const Body*>(body))(strip);
}

}  // namespace quartet::detail
