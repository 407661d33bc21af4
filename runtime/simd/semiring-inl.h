// The algebras of quartet/semiring.h on Lanes. Compiled once for each target: see dispatch.h.
#if defined(QUARTET_SIMD_SEMIRING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef QUARTET_SIMD_SEMIRING_INL_H
#undef QUARTET_SIMD_SEMIRING_INL_H
#else
#define QUARTET_SIMD_SEMIRING_INL_H
#endif

#include "runtime/simd/lanes-inl.h"
#include "runtime/simd/semiring.h"

HWY_BEFORE_NAMESPACE();
namespace quartet::simd::HWY_NAMESPACE {

// An overload for each Op.
template <class L, class Vector>
HWY_INLINE Vector merge(Sum /*op*/, Vector sum, Vector term) {
  if constexpr (kIsComplex<typename L::Element>) {
    return {hn::Add(sum.real, term.real), hn::Add(sum.imag, term.imag)};
  } else {
    return hn::Add(sum, term);
  }
}

// A NaN on either side gives NaN, which Highway's Min and Max do not promise.
template <class L, bool kLeast, class Vector>
HWY_INLINE Vector merge(detail::Extremum<kLeast> /*op*/, Vector sum, Vector term) {
  const auto better = kLeast ? hn::Lt(term, sum) : hn::Gt(term, sum);
  return hn::IfThenElse(hn::Or(better, hn::IsNaN(term)), term, sum);
}

// An overload for each kind of term, on real numbers.
template <class Vector>
HWY_INLINE Vector term(TimesTerm /*kind*/, Vector value, Vector source) {
  return hn::Mul(value, source);
}
template <class Vector>
HWY_INLINE Vector term(PlusTerm /*kind*/, Vector value, Vector source) {
  return hn::Add(value, source);
}

// sum (+) term.
template <class Ring, class L>
HWY_INLINE typename L::Vector add(typename L::Vector sum, typename L::Vector term) {
  return merge<L>(typename Ring::Op(), sum, term);
}

// sum (+) (value (x) source), in one instruction where there is one.
template <class Ring, class L>
HWY_INLINE typename L::Vector add_product(typename L::Vector sum, typename L::Vector value,
                                          typename L::Vector source) {
  if constexpr (!std::is_same_v<Ring, Algebra<TimesTerm, Sum>>) {
    return add<Ring, L>(sum, term(typename Ring::Term(), value, source));
  } else if constexpr (kIsComplex<typename L::Element>) {
    return {hn::NegMulAdd(value.imag, source.imag, hn::MulAdd(value.real, source.real, sum.real)),
            hn::MulAdd(value.imag, source.real, hn::MulAdd(value.real, source.imag, sum.imag))};
  } else {
    return hn::MulAdd(value, source, sum);
  }
}

// The (+) of all lanes, in a fixed order.
template <class Ring, class L>
HWY_INLINE typename L::Element reduce(typename L::Vector vector) {
  if constexpr (L::kCount == 1) {
    typename L::Element result;
    L::store(vector, &result);
    return result;
  } else {
    using Half = typename L::Half;
    return reduce<Ring, Half>(add<Ring, Half>(L::lower(vector), L::upper(vector)));
  }
}

// Sets results to those of empty rows. Like the next, it may run on to the end of a vector.
template <class Ring, class T>
HWY_INLINE void clear(T* results, std::size_t count) {
  using L = Widest<T>;
  for (std::size_t k = 0; k < count; k += L::kCount)
    L::store(L::broadcast(Ring::template empty<T>()), results + k);
}

// results[k] = results[k] (+) terms[k], and the terms are cleared.
template <class Ring, class T>
HWY_INLINE void move_terms(T* terms, T* results, std::size_t count) {
  using L = Widest<T>;
  for (std::size_t k = 0; k < count; k += L::kCount) {
    L::store(add<Ring, L>(L::load(results + k), L::load(terms + k)), results + k);
    L::store(L::broadcast(Ring::template empty<T>()), terms + k);
  }
}

}  // namespace quartet::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
