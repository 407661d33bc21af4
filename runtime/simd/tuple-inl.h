// A few numbers in registers, however many the target's vectors hold. Compiled once for each target: see
// dispatch.h.
#if defined(QUARTET_SIMD_TUPLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef QUARTET_SIMD_TUPLE_INL_H
#undef QUARTET_SIMD_TUPLE_INL_H
#else
#define QUARTET_SIMD_TUPLE_INL_H
#endif

#include "runtime/simd/semiring-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quartet::simd::HWY_NAMESPACE {

// These three use only the first kUsed lanes, half by half. Masked stores would be far slower on AMD
// processors.
template <class L, std::size_t kUsed>
HWY_INLINE typename L::Vector load_first(const typename L::Element* from) {
  using Half = typename L::Half;
  if constexpr (kUsed == L::kCount) {
    return L::load(from);
  } else if constexpr (kUsed == 1) {
    return L::broadcast(*from);
  } else if constexpr (kUsed <= Half::kCount) {
    return L::join(load_first<Half, kUsed>(from), load_first<Half, kUsed>(from));
  } else {
    return L::join(Half::load(from), load_first<Half, kUsed - Half::kCount>(from + Half::kCount));
  }
}

template <class L, std::size_t kUsed>
HWY_INLINE void store_first(typename L::Vector vector, typename L::Element* to) {
  using Half = typename L::Half;
  if constexpr (kUsed == L::kCount) {
    L::store(vector, to);
  } else {
    store_first<Half, std::min(kUsed, Half::kCount)>(L::lower(vector), to);
    if constexpr (kUsed > Half::kCount)
      store_first<Half, kUsed - Half::kCount>(L::upper(vector), to + Half::kCount);
  }
}

template <class Ring, class L, std::size_t kUsed>
HWY_INLINE typename L::Element reduce_first(typename L::Vector vector) {
  using Half = typename L::Half;
  if constexpr (kUsed == L::kCount) {
    return reduce<Ring, L>(vector);
  } else if constexpr (kUsed <= Half::kCount) {
    return reduce_first<Ring, Half, kUsed>(L::lower(vector));
  } else {
    return Ring::add(reduce<Ring, Half>(L::lower(vector)),
                     reduce_first<Ring, Half, kUsed - Half::kCount>(L::upper(vector)));
  }
}

// kSize numbers of a semiring, here in one vector. Lanes to spare hold anything, and have no effect.
template <class T, class Ring, std::size_t kSize,
          bool kFits = kSize <= Lanes<T, std::bit_ceil(kSize)>::kCount>
struct Tuple {
  using L = Lanes<T, std::bit_ceil(kSize)>;

  static HWY_INLINE Tuple broadcast(T value) { return {L::broadcast(value)}; }
  static HWY_INLINE Tuple load(const T* from) { return {load_first<L, kSize>(from)}; }
  // Faster, but reads up to the next power of two.
  static HWY_INLINE Tuple load_loosely(const T* from) { return {L::load(from)}; }
  HWY_INLINE void store(T* to) const { store_first<L, kSize>(vector, to); }

  HWY_INLINE void add(const Tuple& terms) { vector = HWY_NAMESPACE::add<Ring, L>(vector, terms.vector); }
  HWY_INLINE void add_product(const Tuple& values, const Tuple& source) {
    vector = HWY_NAMESPACE::add_product<Ring, L>(vector, values.vector, source.vector);
  }
  HWY_INLINE T total() const { return reduce_first<Ring, L, kSize>(vector); }

  typename L::Vector vector;
};

// A full vector, and the rest.
template <class T, class Ring, std::size_t kSize>
struct Tuple<T, Ring, kSize, false> {
  static constexpr std::size_t kHead = Lanes<T, std::bit_ceil(kSize)>::kCount;
  using Head = Tuple<T, Ring, kHead>;
  using Tail = Tuple<T, Ring, kSize - kHead>;

  static HWY_INLINE Tuple broadcast(T value) { return {Head::broadcast(value), Tail::broadcast(value)}; }
  static HWY_INLINE Tuple load(const T* from) { return {Head::load(from), Tail::load(from + kHead)}; }
  static HWY_INLINE Tuple load_loosely(const T* from) {
    return {Head::load(from), Tail::load_loosely(from + kHead)};
  }
  HWY_INLINE void store(T* to) const {
    head.store(to);
    tail.store(to + kHead);
  }

  HWY_INLINE void add(const Tuple& terms) {
    head.add(terms.head);
    tail.add(terms.tail);
  }
  HWY_INLINE void add_product(const Tuple& values, const Tuple& source) {
    head.add_product(values.head, source.head);
    tail.add_product(values.tail, source.tail);
  }
  HWY_INLINE T total() const { return Ring::add(head.total(), tail.total()); }

  Head head;
  Tail tail;
};

}  // namespace quartet::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
