// Reads coded values into vectors. Compiled once for each target: see runtime/simd/dispatch.h.
#if defined(QUARTET_FORMATS_VALUE_CODING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef QUARTET_FORMATS_VALUE_CODING_INL_H
#undef QUARTET_FORMATS_VALUE_CODING_INL_H
#else
#define QUARTET_FORMATS_VALUE_CODING_INL_H
#endif

#include "runtime/formats/value_coding.h"
#include "runtime/simd/semiring-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quartet::formats::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = simd::HWY_NAMESPACE;

// A position in an array of coded values.
template <Coding kCoding, class L>
class ValueReader {
  using T = typename L::Element;
  using Vector = typename L::Vector;
  using Stored = std::conditional_t<kCoding == Coding::table, std::uint8_t,
                                    std::conditional_t<kCoding == Coding::single, float, T>>;
  static constexpr bool kStores = kCoding != Coding::absent && kCoding != Coding::same;

 public:
  HWY_INLINE ValueReader(const void* stored, std::int64_t position, const T* table)
      : same_(L::broadcast(kCoding == Coding::same ? *table : T())), table_(table) {
    if constexpr (kStores) next_ = static_cast<const Stored*>(stored) + position;
  }

  // sum (+) (value (x) source), for the values that start `offset` places on.
  template <Semiring kSemiring>
  HWY_INLINE Vector add_terms(Vector sum, std::size_t offset, Vector source) const {
    if constexpr (kCoding == Coding::absent) {
      return lanes::add<kSemiring, L>(sum, source);
    } else {
      return lanes::add_product<kSemiring, L>(sum, load(offset), source);
    }
  }

  template <std::size_t kCount>
  HWY_INLINE void advance() {
    if constexpr (kStores) {
      lanes::prefetch_stream<kCount>(next_);
      next_ += kCount;
    }
  }

 private:
  HWY_INLINE Vector load(std::size_t offset) const {
    if constexpr (kCoding == Coding::same) {
      return same_;
    } else if constexpr (kCoding == Coding::table) {
      return lanes::gather<L>(table_, next_ + offset);
    } else if constexpr (kCoding == Coding::single) {
      using Tag = typename L::Tag;
      return hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<float, Tag>(), next_ + offset));
    } else {
      return L::load(next_ + offset);
    }
  }

  Vector same_;
  const T* table_;
  const Stored* next_ = nullptr;
};

}  // namespace quartet::formats::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
