// Vectors of real or complex numbers behind one set of names. Compiled once for each target: see dispatch.h.
#if defined(QUARTET_SIMD_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef QUARTET_SIMD_LANES_INL_H
#undef QUARTET_SIMD_LANES_INL_H
#else
#define QUARTET_SIMD_LANES_INL_H
#endif

#include "runtime/simd/dispatch.h"

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "runtime/simd/buffer.h"

HWY_BEFORE_NAMESPACE();
namespace quartet::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The target's widest vector of T that has at most kLimit lanes.
template <class T, std::size_t kLimit>
struct Lanes {
  using Element = T;
  using Tag = hn::CappedTag<T, kLimit>;
  using Vector = hn::Vec<Tag>;
  static constexpr std::size_t kCount = hn::MaxLanes(Tag());
  using Half = Lanes<T, (kCount + 1) / 2>;

  static HWY_INLINE Vector broadcast(T value) { return hn::Set(Tag(), value); }
  static HWY_INLINE Vector load(const T* from) { return hn::LoadU(Tag(), from); }
  static HWY_INLINE void store(Vector vector, T* to) { hn::StoreU(vector, Tag(), to); }

  // The first `count` lanes of `first`, then the others of `rest`.
  static HWY_INLINE Vector splice(std::size_t count, Vector first, Vector rest) {
    return hn::IfThenElse(hn::FirstN(Tag(), count), first, rest);
  }

#if HWY_TARGET != HWY_SCALAR
  static HWY_INLINE auto lower(Vector vector) { return hn::LowerHalf(typename Half::Tag(), vector); }
  static HWY_INLINE auto upper(Vector vector) { return hn::UpperHalf(typename Half::Tag(), vector); }
  template <class HalfVector>
  static HWY_INLINE Vector join(HalfVector lower, HalfVector upper) {
    return hn::Combine(Tag(), upper, lower);
  }
#endif
};

// Real and imaginary parts are interleaved in memory and apart in registers.
template <class Real, std::size_t kLimit>
struct Lanes<std::complex<Real>, kLimit> {
  using Element = std::complex<Real>;
  using Parts = Lanes<Real, kLimit>;
  using Tag = typename Parts::Tag;
  struct Vector {
    typename Parts::Vector real, imag;
  };
  static constexpr std::size_t kCount = Parts::kCount;
  using Half = Lanes<Element, (kCount + 1) / 2>;

  static HWY_INLINE Vector broadcast(Element value) {
    return {Parts::broadcast(value.real()), Parts::broadcast(value.imag())};
  }
  static HWY_INLINE Vector load(const Element* from) {
    const auto* parts = reinterpret_cast<const Real*>(from);
    if constexpr (kCount == 1) {
      return {Parts::load(parts), Parts::load(parts + 1)};
    } else {
      Vector vector;
      hn::LoadInterleaved2(Tag(), parts, vector.real, vector.imag);
      return vector;
    }
  }
  static HWY_INLINE void store(Vector vector, Element* to) {
    auto* parts = reinterpret_cast<Real*>(to);
    if constexpr (kCount == 1) {
      Parts::store(vector.real, parts);
      Parts::store(vector.imag, parts + 1);
    } else {
      hn::StoreInterleaved2(vector.real, vector.imag, Tag(), parts);
    }
  }
  static HWY_INLINE Vector splice(std::size_t count, Vector first, Vector rest) {
    return {Parts::splice(count, first.real, rest.real), Parts::splice(count, first.imag, rest.imag)};
  }
  static HWY_INLINE auto lower(Vector vector) {
    return typename Half::Vector{Parts::lower(vector.real), Parts::lower(vector.imag)};
  }
  static HWY_INLINE auto upper(Vector vector) {
    return typename Half::Vector{Parts::upper(vector.real), Parts::upper(vector.imag)};
  }
  template <class HalfVector>
  static HWY_INLINE Vector join(HalfVector lower, HalfVector upper) {
    return {Parts::join(lower.real, upper.real), Parts::join(lower.imag, upper.imag)};
  }
};

// Complex lanes take two vectors, and so up to two cache lines.
template <class T>
using Widest = Lanes<T, 16>;

// Two neighbouring indices. Narrow ones come in one load, since loads are what limits a gather.
template <class Index>
HWY_INLINE std::array<std::ptrdiff_t, 2> load_pair(const Index* index) {
  if constexpr (sizeof(Index) <= 2 && std::endian::native == std::endian::little) {
    static_assert(std::is_unsigned_v<Index>);
    hwy::UnsignedFromSize<2 * sizeof(Index)> both;
    std::memcpy(&both, index, sizeof(both));
    return {static_cast<Index>(both), std::ptrdiff_t{both} >> (8 * sizeof(Index))};
  } else {
    return {static_cast<std::ptrdiff_t>(index[0]), static_cast<std::ptrdiff_t>(index[1])};
  }
}

// For a scatter. Where loads may not pass stores to unknown addresses, as in many virtual machines, loading
// each index after the last store would make them all wait in turn.
template <std::size_t kCount, class Index>
HWY_INLINE std::array<std::ptrdiff_t, kCount> load_indices(const Index* index) {
  std::array<std::ptrdiff_t, kCount> indices;
  QUARTET_UNROLL
  for (std::size_t k = 0; k < kCount; k += 2) {
    const auto pair = load_pair(index + k);
    indices[k] = pair[0];
    indices[k + 1] = pair[1];
  }
  return indices;
}

// Lane k is base[index[k]]. Built from scalar loads, which beat the gather instruction on AMD processors.
template <class L, class Index>
HWY_INLINE typename L::Vector gather(const typename L::Element* base, const Index* index) {
  using Half = typename L::Half;
  if constexpr (L::kCount == 1) {
    return L::load(base + *index);
  } else if constexpr (L::kCount == 2) {
    const auto pair = load_pair(index);
    // Compiles to a load into the upper lane, which joining two halves does not.
    if constexpr (std::is_same_v<typename L::Element, double>)
      return hn::InsertLane(L::broadcast(base[pair[0]]), 1, base[pair[1]]);
    return L::join(Half::load(base + pair[0]), Half::load(base + pair[1]));
  } else {
    return L::join(gather<Half>(base, index), gather<Half>(base, index + Half::kCount));
  }
}

// Stores lane k at base[index[k]].
template <class L, class Index>
HWY_INLINE void scatter(typename L::Vector vector, typename L::Element* base, const Index* index) {
  if constexpr (L::kCount == 1) {
    L::store(vector, base + *index);
  } else {
    using Half = typename L::Half;
    scatter<Half>(L::lower(vector), base, index);
    scatter<Half>(L::upper(vector), base, index + Half::kCount);
  }
}

enum class CacheLevel : std::uint8_t { second = 2, first = 3 };

// Starts to fetch base[index], which need not exist.
template <CacheLevel kLevel = CacheLevel::first, class T>
HWY_INLINE void prefetch(const T* base, std::size_t index) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(base) + index * sizeof(T);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not be moved past its array.
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, static_cast<int>(kLevel));
}

// For a kernel that is about to read kCount elements of an array that it walks in order. Two cores do not
// reach the memory's limit on the hardware's prefetching alone.
template <std::size_t kCount, class T>
HWY_INLINE void prefetch_stream(const T* next) {
  // Far enough to hide the memory's latency, near enough to stay in the first-level cache.
  constexpr std::size_t kAhead = 1024 / sizeof(T);
  for (std::size_t k = 0; k < kCount; k += kCacheLine / sizeof(T)) prefetch(next, kAhead + k);
}

}  // namespace quartet::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
