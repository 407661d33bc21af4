#include "runtime/formats/regu2d/quad_kernel.h"

#include "runtime/simd/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/formats/regu2d/quad_kernel.cpp"
#include <hwy/foreach_target.h>

#include "runtime/formats/value_coding-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quartet::formats::regu2d::HWY_NAMESPACE {
namespace {

namespace lanes = simd::HWY_NAMESPACE;
using formats::HWY_NAMESPACE::ValueReader;

template <class T, Semiring kSemiring, Coding kCoding>
class QuadProduct {
 public:
  HWY_INLINE QuadProduct(const Strip& strip, const void* values, const T* table, const T* source)
      : values_(values, strip.first_quad_slot(), table), columns_(strip.quads.columns), source_(source) {}

  // Of the next row.
  HWY_INLINE T total(std::uint32_t quads) {
    Vector sums[kChains];
    QUARTET_UNROLL
    for (Vector& sum : sums) sum = L::broadcast(simd::empty_sum<T>(kSemiring));
    for (std::uint32_t pair = 0; pair < quads / 2; ++pair) add<2>(sums);
    if (quads % 2 != 0) add<1>(sums);
    return lanes::reduce<kSemiring, L>(lanes::add<kSemiring, L>(sums[0], sums[1]));
  }

 private:
  using L = lanes::Lanes<T, kQuad>;
  using Vector = typename L::Vector;
  // Sums that the vectors take turns on, so that each need not wait for the last.
  static constexpr std::size_t kChains = 2;

  template <std::size_t kCount>
  HWY_INLINE void add(Vector* sums) {
    QUARTET_UNROLL
    for (std::size_t k = 0; k < kCount * kQuad; k += L::kCount) {
      Vector& sum = sums[k / L::kCount % kChains];
      sum = values_.template add_terms<kSemiring>(sum, k, L::load(source_ + columns_[k / kQuad] + k % kQuad));
    }
    columns_ += kCount;
    values_.template advance<kCount * kQuad>();
  }

  ValueReader<kCoding, L> values_;
  const std::uint32_t* columns_;
  const T* source_;
};

}  // namespace

template <class T, Semiring kSemiring, Coding kCoding>
void add_quads(const Strip& strip, const void* values, const void* table, const void* source, void* results) {
  QuadProduct<T, kSemiring, kCoding> product(strip, values, static_cast<const T*>(table),
                                             static_cast<const T*>(source));
  const NarrowIndex* row = strip.quads.rows;
  for (const QuadRun run : strip.quads.runs) {
    for (const NarrowIndex* const end = row + run.rows; row != end; ++row) {
      T& result = static_cast<T*>(results)[*row];
      result = simd::combined<kSemiring>(result, product.total(run.quads));
    }
  }
}

}  // namespace quartet::formats::regu2d::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quartet::formats::regu2d {
namespace {

template <class T, Semiring kSemiring>
Kernel select_for(Coding coding) {
  return visit_coding<T>(coding, []<Coding kCoding>(std::integral_constant<Coding, kCoding>) {
    return QUARTET_DISPATCH(add_quads<T, kSemiring, kCoding>);
  });
}

}  // namespace

Kernel select_quad_kernel(const KernelKey& key) {
  return simd::visit_scalar(key.scalar, [&]<class T>(T) {
    return simd::visit_semiring<T>(key.semiring,
                                   [&](auto semiring) { return select_for<T, semiring()>(key.coding); });
  });
}

}  // namespace quartet::formats::regu2d
#endif
