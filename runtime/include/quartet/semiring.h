// How a row of a product makes one result of its entries: a *term* comes of each entry's value and its
// element of the source, and an Op of quartet/combine.h adds the terms up. The pair is an *algebra*. Kernels,
// on the host and on a device, are templates over it.
#pragma once

#include <type_traits>

#include "quartet/combine.h"
#include "quartet/strategy.h"

namespace quartet {

// identity() is the value whose term is the source itself.
struct TimesTerm {
  template <class T>
  static constexpr T identity() {
    return T(1);
  }
  // Unlike operator*, it recovers no infinity from a complex NaN: see fold_result().
  template <class T>
  static T of(const T& value, const T& source) {
    if constexpr (detail::kIsComplex<T>) {
      return {value.real() * source.real() - value.imag() * source.imag(),
              value.real() * source.imag() + value.imag() * source.real()};
    } else {
      return value * source;
    }
  }
};

struct PlusTerm {
  template <class T>
  static constexpr T identity() {
    return -T();
  }
  template <class T>
  static T of(const T& value, const T& source) {
    return value + source;
  }
};

template <class TermType, class OpType>
struct Algebra {
  using Term = TermType;
  using Op = OpType;

  // The result of a row with no entries. A sum's is -0.0, as adding 0.0 would change -0.0.
  template <class T>
  static constexpr T empty() {
    return Op::template neutral<T>();
  }
  template <class T>
  static T term(const T& value, const T& source) {
    return Term::of(value, source);
  }
  // A NaN on either side stays, so that the user's loop settles that row.
  template <class T>
  static T add(T total, T term) {
    if constexpr (Op::kOrdered) {
      return Op::better(term, total) || detail::is_nan(term) ? term : total;
    } else {
      Op::merge(total, term);
      return total;
    }
  }
};

// The semirings, whose kernels are compiled in advance.
using PlusTimes = Algebra<TimesTerm, Sum>;
using MinPlus = Algebra<PlusTerm, Min>;
using MaxTimes = Algebra<TimesTerm, Max>;

template <Semiring kSemiring>
using AlgebraOf =
    std::conditional_t<kSemiring == Semiring::min_plus, MinPlus,
                       std::conditional_t<kSemiring == Semiring::max_times, MaxTimes, PlusTimes>>;

// The semiring whose results generated code folds with this Op.
template <class Op>
using AlgebraFoldedBy = std::conditional_t<std::is_same_v<Op, Min>, MinPlus,
                                           std::conditional_t<std::is_same_v<Op, Max>, MaxTimes, PlusTimes>>;

}  // namespace quartet
