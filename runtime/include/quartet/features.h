// The *wide* instantiation of a sparse body whose entry loop has loops along dense vectors or blocks.
#pragma once

#include "quartet/extent.h"
#include "quartet/lanes.h"

// Opens a block that holds only a loop, which does nothing but add to `total`. It lets the sum be
// reassociated.
#define QUARTET_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define QUARTET_SUM_IN_LANES(strip, total) _Pragma("clang fp reassociate(on)")
#else
#define QUARTET_SUM_IN_LANES(strip, total) \
  QUARTET_PRAGMA(omp simd reduction(+ : total) if (quartet::detail::kIsWide<decltype(strip)>))
#endif

// At -O2, GCC vectorises no loop that needs a test for overlap or leaves a remainder, and unrolls no block.
#if defined __OPTIMIZE__ && !defined __clang__
#define QUARTET_THOROUGHLY [[gnu::optimize("O3")]]
#else
#define QUARTET_THOROUGHLY
#endif

namespace quartet {
namespace detail {

struct WideStrip : Strip<false> {
  using Strip::Strip;
};
template <class StripType>
inline constexpr bool kIsWide = std::is_same_v<StripType, WideStrip&>;

// Unlike call_vectorised_body(), it assumes nothing: the host compiler tests each inner loop for overlap.
template <class Body>
QUARTET_VECTOR_TARGET QUARTET_THOROUGHLY [[gnu::flatten]] void call_wide_body(const void* body,
                                                                              const StripData* data) {
  WideStrip strip(*data);
  (*static_cast<const Body*>(body))(strip);
}

}  // namespace detail

// In the wide instantiation, keeps the rows of a block that the next few entries pick on their way into the
// cache. `gathered(entry)` is where one starts.
template <class StripType, class Gathered>
class FetchAhead {
 public:
  template <class FirstEntry>
  FetchAhead(const StripType& strip, const FirstEntry& first_entry, const Gathered& gathered, long width)
      : gathered_(gathered) {
    if constexpr (detail::kIsWide<StripType&>) {
      const long first_row = strip.template counter<long>(0, 1),
                 bytes = width * static_cast<long>(sizeof *gathered(0));
      entry_ = first_entry(first_row);
      end_ = first_entry(first_row + strip.size());
      bytes_ = bytes < kBytesAhead / 2 ? bytes : kBytesAhead / 2;
      for (long ahead = 0; ahead < kBytesAhead; ahead += bytes_ + kLine) advance();
    }
  }

  [[gnu::always_inline]] void advance() {
    if (!detail::kIsWide<StripType&> || entry_ >= end_) return;
    const Address first = address_of(gathered_(entry_++));
    for (Address line = first & -kLine; line < first + bytes_; line += kLine)
      __builtin_prefetch(detail::pointer_to<void>(line));
  }

 private:
  static constexpr long kLine = 64, kBytesAhead = 4096;

  const Gathered& gathered_;
  long entry_ = 0, end_ = 0, bytes_ = 0;
};

}  // namespace quartet
