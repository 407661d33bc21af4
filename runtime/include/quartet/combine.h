// The ways of combining values that may be reordered. Each gives a neutral value and merges a partial result
// into a total.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "quartet/extent.h"

// Floating-point values are compared exactly on purpose.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wfloat-equal"

namespace quartet {
namespace detail {

// The standard library's traits may not know __float128, _Float16, __bf16 and __int128.
template <class T>
inline constexpr bool kIsArithmetic =
    std::conjunction_v<std::bool_constant<!std::is_class_v<T> && !std::is_union_v<T> && !std::is_enum_v<T>>,
                       std::is_convertible<T, double>>;

template <class T>
constexpr bool is_real() {
  if constexpr (kIsArithmetic<T> && !std::is_integral_v<T>) {
    return static_cast<T>(0.5F) > 0;
  } else {
    return false;
  }
}

// The x87's numbers end in padding, whose bytes are indeterminate.
template <class T>
inline constexpr std::size_t kValueBytes =
    std::is_same_v<T, long double> && std::numeric_limits<long double>::digits == 64 ? 10 : sizeof(T);

template <class T>
bool is_nan(const T& value) {
  if constexpr (kIsComplex<T>) {
    return is_nan(value.real()) || is_nan(value.imag());
  } else if constexpr (is_real<T>()) {
    return __builtin_isnan(value);
  } else {
    return false;
  }
}

template <class T>
bool equal(const T& left, const T& right) {
  return left == right;
}

template <class T>
bool is_zero(const T& value) {
  return detail::equal(value, T{});
}

// Unlike ==, this tells zeros apart, and cannot trap.
template <class T>
bool same_bits(const T& left, const T& right) {
  if constexpr (kIsComplex<T>) {
    return same_bits(left.real(), right.real()) && same_bits(left.imag(), right.imag());
  } else if constexpr (std::is_same_v<T, double> || std::is_same_v<T, float>) {  // a device has no memcmp
    using Bits = std::conditional_t<std::is_same_v<T, double>, std::uint64_t, std::uint32_t>;
    Bits left_bits = 0, right_bits = 0;
    __builtin_memcpy(&left_bits, &left, sizeof(T));
    __builtin_memcpy(&right_bits, &right, sizeof(T));
    return left_bits == right_bits;
  } else if constexpr (is_real<T>()) {
    return __builtin_memcmp(&left, &right, kValueBytes<T>) == 0;
  } else {
    return left == right;
  }
}

// Whether adding the value changes nothing, not even the sign of a zero.
template <class T>
bool adds_nothing(const T& value) {
  return detail::same_bits(value, static_cast<T>(-T{}));
}

struct Combination {
  // Combining a value twice does no harm, so a partial result may start from the variable's own value.
  static constexpr bool kIdempotent = false;
  // Of equal values, which may differ in the sign of a zero, their order decides the winner.
  static constexpr bool kOrdered = false;
  // A NaN makes the combination forget all that came before it.
  static constexpr bool kResets = false;
  // An operand counts only as true or false.
  static constexpr bool kLogical = false;
  template <class T>
  static constexpr bool kHasNeutral = true;
};

template <bool kLeast>
struct Extremum : Combination {
  static constexpr bool kOrdered = true;
  // An enumeration or a pointer has no known bounds.
  template <class T>
  static constexpr bool kHasNeutral = is_real<T>() || std::numeric_limits<T>::is_specialized;

  template <class T, class U>
  static bool better(const T& candidate, const U& best) {
    return kLeast ? candidate < best : best < candidate;
  }
  template <class T>
  static constexpr T neutral() {
    if constexpr (is_real<T>()) {
      constexpr float kInfinity = std::numeric_limits<float>::infinity();
      return static_cast<T>(kLeast ? kInfinity : -kInfinity);
    } else {
      return kLeast ? std::numeric_limits<T>::max() : std::numeric_limits<T>::lowest();
    }
  }
};

// NaN terms are ignored, and the first of equals wins.
template <bool kLeast>
struct FirstExtremum : Extremum<kLeast> {
  static constexpr bool kIdempotent = true;
  template <class T>
  static void merge(T& total, const T& partial) {
    if (Extremum<kLeast>::better(partial, total)) total = partial;
  }
};

// As in m = max(v, m): a NaN term resets the chain, and the last of equals wins.
template <bool kLeast>
struct LatestExtremum : Extremum<kLeast> {
  static constexpr bool kResets = true;
  template <class T>
  static void merge(T& total, const T& partial) {
    if (!Extremum<kLeast>::better(total, partial)) total = partial;
  }
};

struct ZeroNeutral : Combination {
  template <class T>
  static constexpr T neutral() {
    return T{};
  }
};

struct OneNeutral : Combination {
  template <class T>
  static constexpr T neutral() {
    return static_cast<T>(1);
  }
};

}  // namespace detail

struct Sum : detail::Combination {
  template <class T>
  static constexpr T neutral() {
    return static_cast<T>(-T{});
  }
  template <class T>
  static void merge(T& total, const T& partial) {
    total = static_cast<T>(total + partial);
  }
};

// What the rounding of a CompensatedSum has lost. Unlike a Sum, each row sees the running value.
struct Compensation : detail::ZeroNeutral {
  template <class T>
  static void merge(T& total, const T& partial) {
    total += partial;
  }
};

// A total that stands for `total + sign * error`, where the error is a Compensation that is merged first.
// Kahan's feeds the error back into the total, and Neumaier's leaves that to the end.
template <class T>
struct CompensatedSum : Sum {
  CompensatedSum(T& error_variable, int error_sign, bool is_fed_back)
      : error(&error_variable), sign(static_cast<T>(error_sign)), feeds_back(is_fed_back) {}

  void merge(T& total, const T& partial) const {
    add(total, partial);
    if (!feeds_back) return;
    const T lost = sign * *error;
    *error = 0;
    add(total, lost);
  }

  T* error;
  T sign;
  bool feeds_back;

 private:
  // Knuth's two-sum, which is exact whichever is the larger.
  void add(T& total, T term) const {
    const T sum = total + term, taken = sum - total;
    *error += sign * ((total - (sum - taken)) + (term - taken));
    total = sum;
  }
};

struct Product : detail::OneNeutral {
  template <class T>
  static void merge(T& total, const T& partial) {
    total = static_cast<T>(total * partial);
  }
};

struct Min : detail::FirstExtremum<true> {};
struct Max : detail::FirstExtremum<false> {};
struct LatestMin : detail::LatestExtremum<true> {};
struct LatestMax : detail::LatestExtremum<false> {};

struct BitAnd : detail::Combination {
  static constexpr bool kIdempotent = true;
  template <class T>
  static constexpr T neutral() {
    return static_cast<T>(-1);
  }
  template <class T>
  static void merge(T& total, const T& partial) {
    total = static_cast<T>(total & partial);
  }
};

struct BitOr : detail::ZeroNeutral {
  static constexpr bool kIdempotent = true;
  template <class T>
  static void merge(T& total, const T& partial) {
    total = static_cast<T>(total | partial);
  }
};

struct BitXor : detail::ZeroNeutral {
  template <class T>
  static void merge(T& total, const T& partial) {
    total = static_cast<T>(total ^ partial);
  }
};

struct And : detail::OneNeutral {
  static constexpr bool kIdempotent = true, kLogical = true;
  template <class T>
  static void merge(T& total, const T& partial) {
    total = static_cast<T>(!detail::is_zero(total) && !detail::is_zero(partial));
  }
};

struct Or : detail::ZeroNeutral {
  static constexpr bool kIdempotent = true, kLogical = true;
  template <class T>
  static void merge(T& total, const T& partial) {
    total = static_cast<T>(!detail::is_zero(total) || !detail::is_zero(partial));
  }
};

// Only for fold(): a sum into a private variable, which an empty row may write.
struct LocalSum {};
// Only for fold(): or-and, run as plus-times on zeros and ones.
struct Any {};

namespace detail {

// A kernel's complex terms may have zeros of another sign than the user's, as it moves negations and gives
// real factors an imaginary part. That shows only in a sum that starts from -0 and stays zero.
template <class Total, class Result>
bool may_miss_sign_of_zero(const Total& total, const Result& result) {
  if constexpr (kIsComplex<Result>) {
    return (adds_nothing(total.real()) && is_zero(result.real())) ||
           (adds_nothing(total.imag()) && is_zero(result.imag()));
  } else {
    return false;
  }
}

// Combines a kernel's result for one row with `total`. False, with `total` untouched, where only the user's
// own loop can tell the answer.
template <class Op, class Total, class Result>
bool fold_result(Total& total, const Result& result) {
  if constexpr (std::is_same_v<Op, Any>) {
    if (result > 0) total = static_cast<Total>(1);
  } else if constexpr (std::is_same_v<Op, Sum> || std::is_same_v<Op, LocalSum>) {
    // Complex multiplication recovers infinities from NaNs, which kernels do not.
    if (kIsComplex<Result> && is_nan(result)) return false;
    if (may_miss_sign_of_zero(total, result)) return false;
    if (std::is_same_v<Op, LocalSum> || !adds_nothing(result)) total += result;
  } else {
    if (is_nan(result) || is_nan(total)) return false;
    if (is_zero(result) && !Op::better(total, result)) return false;
    if (Op::better(result, total)) total = static_cast<Total>(result);
  }
  return true;
}

}  // namespace detail
}  // namespace quartet

#pragma GCC diagnostic pop
