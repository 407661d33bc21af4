// The constants of each semiring, and the step from run-time names to template arguments.
#pragma once

#include <complex>
#include <limits>
#include <type_traits>

#include "quartet/semiring.h"
#include "quartet/strategy.h"

namespace quartet::simd {

template <class T>
inline constexpr bool kIsComplex = !std::is_arithmetic_v<T>;

// Complex numbers have no order.
constexpr bool is_defined(Semiring semiring, Scalar scalar) {
  return semiring == Semiring::plus_times || scalar == Scalar::float32 || scalar == Scalar::float64;
}

template <class T>
constexpr T empty_sum(Semiring semiring) {
  if constexpr (!kIsComplex<T>) {
    if (semiring == Semiring::min_plus) return MinPlus::empty<T>();
    if (semiring == Semiring::max_times) return MaxTimes::empty<T>();
  }
  return PlusTimes::empty<T>();
}

template <Semiring kSemiring, class T>
T combined(T total, T term) {
  return AlgebraOf<kSemiring>::add(total, term);
}

// Calls `visit` with a zero of the type that `scalar` names.
template <class Visitor>
decltype(auto) visit_scalar(Scalar scalar, Visitor&& visit) {
  if (scalar == Scalar::float32) return visit(0.0F);
  if (scalar == Scalar::float64) return visit(0.0);
  if (scalar == Scalar::complex64) return visit(std::complex<float>());
  return visit(std::complex<double>());
}

// Calls `visit` with `semiring` as a std::integral_constant. It must be defined on T.
template <class T, class Visitor>
decltype(auto) visit_semiring(Semiring semiring, Visitor&& visit) {
  using enum Semiring;
  if constexpr (!kIsComplex<T>) {
    if (semiring == min_plus) return visit(std::integral_constant<Semiring, min_plus>());
    if (semiring == max_times) return visit(std::integral_constant<Semiring, max_times>());
  }
  return visit(std::integral_constant<Semiring, plus_times>());
}

// Calls `visit.template operator()<Ring, T>()` with the semiring's Algebra and the scalar's type.
template <class Visitor>
decltype(auto) visit_kernel(Semiring semiring, Scalar scalar, const Visitor& visit) {
  return visit_scalar(scalar, [&]<class T>(T /*zero*/) -> decltype(auto) {
    if constexpr (!kIsComplex<T>) {
      if (semiring == Semiring::min_plus) return visit.template operator()<MinPlus, T>();
      if (semiring == Semiring::max_times) return visit.template operator()<MaxTimes, T>();
    }
    return visit.template operator()<PlusTimes, T>();
  });
}

}  // namespace quartet::simd
