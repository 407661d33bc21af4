#include "runtime/support/extents.h"

#include <algorithm>
#include <functional>

namespace quartet::detail {
namespace {

// From the first that ends beyond the address.
std::span<const Extent> from(std::span<const Extent> joined, Address address) {
  return {std::ranges::upper_bound(joined, address, {}, &Extent::end), joined.end()};
}

}  // namespace

void sort_and_join(std::vector<Extent>& extents, std::size_t bridged) {
  if (std::ranges::is_sorted(extents, std::greater(), &Extent::begin)) {
    std::ranges::reverse(extents);
  } else if (!std::ranges::is_sorted(extents, {}, &Extent::begin)) {
    std::ranges::sort(extents, {}, &Extent::begin);
  }
  std::size_t kept = 0;
  for (const Extent& extent : extents) {
    if (kept > 0 && extent.begin - std::min(extent.begin, extents[kept - 1].end) <= bridged) {
      extents[kept - 1].add(extent);
    } else {
      extents[kept++] = extent;
    }
  }
  extents.resize(kept);
}

void include(std::vector<Extent>& joined, std::span<const Extent> more) {
  if (bytes_in(more) == 0) return;
  joined.insert(joined.end(), more.begin(), more.end());
  sort_and_join(joined);
}

std::vector<Extent> intersection(std::span<const Extent> one, std::span<const Extent> other) {
  std::vector<Extent> common;
  for (const Extent& extent : one) {
    for (const Extent& next : from(other, extent.begin)) {
      if (next.begin >= extent.end) break;
      common.push_back(common_part(extent, next));
    }
  }
  return common;
}

std::vector<Extent> difference(std::span<const Extent> kept, std::span<const Extent> removed) {
  std::vector<Extent> left;
  for (Extent rest : kept) {
    for (const Extent& next : from(removed, rest.begin)) {
      if (next.begin >= rest.end) break;
      if (next.begin > rest.begin) left.emplace_back(rest.begin, next.begin);
      rest.begin = next.end;
    }
    if (!rest.empty()) left.push_back(rest);
  }
  return left;
}

std::size_t bytes_in(std::span<const Extent> extents) {
  std::size_t bytes = 0;
  for (const Extent& extent : extents) bytes += extent.bytes();
  return bytes;
}

}  // namespace quartet::detail
