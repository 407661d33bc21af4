#pragma once

#include <cstddef>
#include <cstdint>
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
  std::size_t granules() const { return words_.size() * 64; }
  // The first granule from `start` on that is marked, or that is not.
  std::size_t find(std::size_t start, bool marked) const;

  Extent zone_;
  int shift_;
  std::vector<std::uint64_t> words_;
};

}  // namespace quartet::detail
