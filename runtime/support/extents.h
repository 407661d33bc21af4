// Sets of addresses, as lists of extents. A *joined* list rises, and no two of its extents touch.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "quartet/extent.h"

namespace quartet::detail {

inline Extent common_part(Extent one, Extent other) {
  return one.overlaps(other) ? Extent(std::max(one.begin, other.begin), std::min(one.end, other.end))
                             : Extent();
}

inline Extent moved(Extent extent, Address distance) {
  return extent.empty() ? Extent() : Extent(extent.begin + distance, extent.end + distance);
}

// Leaves the same bytes as a joined list. Gaps of up to `bridged` bytes are filled in.
void sort_and_join(std::vector<Extent>& extents, std::size_t bridged = 0);

void include(std::vector<Extent>& joined, std::span<const Extent> more);

// Both take joined lists, and give one.
std::vector<Extent> intersection(std::span<const Extent> one, std::span<const Extent> other);
std::vector<Extent> difference(std::span<const Extent> kept, std::span<const Extent> removed);

inline Extent hull_of(std::span<const Extent> joined) {
  return joined.empty() ? Extent() : Extent(joined.front().begin, joined.back().end);
}

std::size_t bytes_in(std::span<const Extent> extents);

}  // namespace quartet::detail
