#include "runtime/threads/output.h"

#include "runtime/formats/cost_model.h"
#include "runtime/simd/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/threads/output.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quartet::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// The user's sum starts from +0, and a kernel's from -0. Streamed stores are 16 bytes wide, as that is all
// the alignment that a user's vector has; an ordinary store among them would fetch the line after all.
template <class T, bool kStreams>
void store_sums(void* to, const void* results, long count) {
  const hn::CappedTag<T, (kStreams ? 16 : 64) / sizeof(T)> tag;
  constexpr long kLanes = hn::MaxLanes(tag);
  auto* const out = static_cast<T*>(to);
  const auto* const sums = static_cast<const T*>(results);
  long k = 0;
  for (; kStreams && k < count && address_of(out + k) % (kLanes * sizeof(T)) != 0; ++k)
    out[k] = T{0} + sums[k];
  for (; k + kLanes <= count; k += kLanes) {
    const auto next = hn::Add(hn::Zero(tag), hn::LoadU(tag, sums + k));
    if constexpr (kStreams) {
      hn::Stream(next, tag, out + k);
    } else {
      hn::StoreU(next, tag, out + k);
    }
  }
  for (; k < count; ++k) out[k] = T{0} + sums[k];
}

}  // namespace quartet::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quartet::detail {
namespace {

template <class T>
auto storer(bool streams) {
  return streams ? QUARTET_DISPATCH(store_sums<T, true>) : QUARTET_DISPATCH(store_sums<T, false>);
}

}  // namespace

bool outgrows_cache(std::size_t bytes) { return 2 * bytes > formats::kLastCacheBytes; }

// An output that is gone from the cache before it is read is better written without being fetched first. The
// matrix pushes most of it out if it fills the cache twice.
Output::Output(const Loop& loop, std::size_t matrix_bytes)
    : first_(loop.product.output),
      element_size_(formats::scalar_bytes(loop.product.scalar)),
      streams_(outgrows_cache(element_size_ * loop.rows.count) ||
               matrix_bytes > 2 * formats::kLastCacheBytes),
      store_(loop.product.scalar == Scalar::float32 ? storer<float>(streams_) : storer<double>(streams_)) {}

void Output::store(Range rows, const void* results) const {
  store_(pointer_to<void>(first_ + rows.first * element_size_), results, rows.size());
}

void Output::flush() const {
  if (streams_) hwy::FlushStream();
}

}  // namespace quartet::detail
#endif
