// The step from the run-time names of semirings and scalars to template arguments.
#pragma once

#include <complex>

#include "quartet/semiring.h"
#include "quartet/strategy.h"

namespace quartet::simd {

using detail::kIsComplex;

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

// Calls `visit` with a zero of the type that `scalar` names.
template <class Visitor>
decltype(auto) visit_scalar(Scalar scalar, Visitor&& visit) {
  if (scalar == Scalar::float32) return visit(0.0F);
  if (scalar == Scalar::float64) return visit(0.0);
  if (scalar == Scalar::complex64) return visit(std::complex<float>());
  return visit(std::complex<double>());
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
