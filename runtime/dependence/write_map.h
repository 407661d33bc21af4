// The exact dependence test, given each row's *owner*: a thread's part, a rank, or the row itself.
#pragma once

#include <vector>

#include "runtime/dependence/address_map.h"
#include "runtime/dependence/hazards.h"

namespace quartet::detail {

// Which owner writes each byte, through one access.
class WriteMap {
 public:
  // As an owner, kEachRow stands for the number of the row.
  static constexpr long kSeveral = -1, kEachRow = -2;

  struct Run {
    Extent bytes;
    long owner;
  };

  // They may overlap, and come in any order.
  explicit WriteMap(std::vector<Run> runs);
  // For a few owners, whose scattered writes would take long to sort. Their maps must be of one zone.
  explicit WriteMap(std::vector<AddressMap> of_owners);

  // Whether two owners write the same byte.
  bool is_shared() const { return is_shared_; }
  // Whether these rows touch, through the other access of any of the hazards, what it forbids their owner.
  bool conflicts(const Loop& loop, std::span<const Hazard> hazards, Range rows, long owner) const;

 private:
  bool is_written(Extent touched, long except_by) const;

  std::vector<AddressMap> marks_;
  std::vector<std::uint64_t> any_, several_;  // the granules that so many of those have

  std::vector<Run> runs_;  // disjoint, and in rising order
  // The hull is cut into equal buckets, about one for each run, which spare a look-up most of its search.
  Extent hull_;
  bool is_shared_ = false;
  int bucket_shift_ = 0;
  std::vector<std::size_t> first_runs_;  // that end beyond the start of each
};

}  // namespace quartet::detail
