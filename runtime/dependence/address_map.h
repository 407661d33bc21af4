#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "quartet/extent.h"

namespace quartet::detail {

// A bit for each *granule* of a zone of memory. Several threads may mark it at once.
class AddressMap {
 public:
  // The granule is the largest power of two that divides `alignment`.
  AddressMap(Extent zone, Address alignment);

  // Whether such a map is no larger than that much work justifies.
  static bool affordable(Extent zone, Address alignment, long work);

  // Marks each granule that the extent touches.
  void mark(Extent touched);

  std::span<const std::uint64_t> words() const { return words_; }
  // Calls `visit(index, bits)` with the granules that the extent touches in each word.
  template <class Visit>
  void for_each_word(Extent touched, const Visit& visit) const {
    if (!touched.overlaps(zone_)) return;
    const std::size_t first = (std::max(touched.begin, zone_.begin) - zone_.begin) >> shift_;
    const std::size_t last = (std::min(touched.end, zone_.end) - 1 - zone_.begin) >> shift_;
    for (std::size_t index = first / 64; index <= last / 64; ++index) {
      std::uint64_t bits = kAll;
      if (index == first / 64) bits &= kAll << first % 64;
      if (index == last / 64) bits &= kAll >> (63 - last % 64);
      visit(index, bits);
    }
  }

  // Calls `visit(extent)` for each longest run of marked granules, in rising order.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    for (std::size_t first = find(0, true); first < granules();) {
      const std::size_t end = find(first, false);
      visit(Extent(zone_.begin + (first << shift_), zone_.begin + (end << shift_)));
      first = find(end, true);
    }
  }

 private:
  static constexpr std::uint64_t kAll = ~std::uint64_t{0};

  std::size_t granules() const { return words_.size() * 64; }
  // The first granule from `start` on that is marked, or that is not.
  std::size_t find(std::size_t start, bool marked) const;

  Extent zone_;
  int shift_;
  std::vector<std::uint64_t> words_;
};

}  // namespace quartet::detail
