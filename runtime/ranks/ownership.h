// Which rank has the valid copy of each byte. Every rank keeps the same record, in its own addresses.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/support/extents.h"

namespace quartet::detail::ranks {

// One extent for each rank.
using RankExtents = std::span<const Extent>;

// The distance may wrap around.
// Bytes that have no owner are valid on all ranks.
class Ownership {
 public:
  struct Segment {
    Extent bytes;
    int owner;
  };

  // They must be disjoint.
  explicit Ownership(std::vector<Segment> segments = {}) : segments_(std::move(segments)) {
    std::ranges::sort(segments_, {}, [](const Segment& each) { return each.bytes.begin; });
  }

  bool empty() const { return segments_.empty(); }
  void clear() { segments_.clear(); }
  // Each rank becomes the owner of its extent. They must be disjoint.
  void give(RankExtents extents);

  // Calls `visit(part, owner)` for the owned parts of the extent, in rising order.
  template <class Visit>
  void for_each_in(Extent extent, const Visit& visit) const {
    if (extent.empty()) return;
    auto segment = std::ranges::upper_bound(segments_, extent.begin, {},
                                            [](const Segment& each) { return each.bytes.end; });
    for (; segment != segments_.end() && segment->bytes.begin < extent.end; ++segment)
      visit(common_part(segment->bytes, extent), segment->owner);
  }

  bool is_valid_on(int rank, Extent extent) const;
  // Whether each rank has its extent.
  bool serves(RankExtents extents) const;
  // Equal wherever the extent has the same owners at the same distances from `origin`.
  std::uint64_t signature(Extent extent, Address origin) const;

 private:
  bool owns(int rank, Extent extent) const;

  std::vector<Segment> segments_;  // disjoint, and in rising order
};

}  // namespace quartet::detail::ranks
