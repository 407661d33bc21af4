// The operations of each semiring on Lanes. Compiled once for each target: see dispatch.h.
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

// sum (+) term. A NaN on either side gives NaN, which Highway's Min and Max do not promise.
template <Semiring kSemiring, class L>
HWY_INLINE typename L::Vector add(typename L::Vector sum, typename L::Vector term) {
  if constexpr (kIsComplex<typename L::Element>) {
    return {hn::Add(sum.real, term.real), hn::Add(sum.imag, term.imag)};
  } else if constexpr (kSemiring == Semiring::plus_times) {
    return hn::Add(sum, term);
  } else {
    const auto better = kSemiring == Semiring::min_plus ? hn::Lt(term, sum) : hn::Gt(term, sum);
    return hn::IfThenElse(hn::Or(better, hn::IsNaN(term)), term, sum);
  }
}

// sum (+) (value (x) source).
template <Semiring kSemiring, class L>
HWY_INLINE typename L::Vector add_product(typename L::Vector sum, typename L::Vector value,
                                          typename L::Vector source) {
  if constexpr (kIsComplex<typename L::Element>) {
    return {hn::NegMulAdd(value.imag, source.imag, hn::MulAdd(value.real, source.real, sum.real)),
            hn::MulAdd(value.imag, source.real, hn::MulAdd(value.real, source.imag, sum.imag))};
  } else if constexpr (kSemiring == Semiring::plus_times) {
    return hn::MulAdd(value, source, sum);
  } else if constexpr (kSemiring == Semiring::min_plus) {
    return add<kSemiring, L>(sum, hn::Add(value, source));
  } else {
    return add<kSemiring, L>(sum, hn::Mul(value, source));
  }
}

// The (+) of all lanes, in a fixed order.
template <Semiring kSemiring, class L>
HWY_INLINE typename L::Element reduce(typename L::Vector vector) {
  if constexpr (L::kCount == 1) {
    typename L::Element result;
    L::store(vector, &result);
    return result;
  } else {
    using Half = typename L::Half;
    return reduce<kSemiring, Half>(add<kSemiring, Half>(L::lower(vector), L::upper(vector)));
  }
}

// Sets results to those of empty rows. Like the next, it may run on to the end of a vector.
template <Semiring kSemiring, class T>
HWY_INLINE void clear(T* results, std::size_t count) {
  using L = Widest<T>;
  for (std::size_t k = 0; k < count; k += L::kCount)
    L::store(L::broadcast(empty_sum<T>(kSemiring)), results + k);
}

// results[k] = results[k] (+) terms[k], and the terms are cleared.
template <Semiring kSemiring, class T>
HWY_INLINE void move_terms(T* terms, T* results, std::size_t count) {
  using L = Widest<T>;
  for (std::size_t k = 0; k < count; k += L::kCount) {
    L::store(add<kSemiring, L>(L::load(results + k), L::load(terms + k)), results + k);
    L::store(L::broadcast(empty_sum<T>(kSemiring)), terms + k);
  }
}

}  // namespace quartet::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
