// One dimension of a distribution: who owns each index, and what the owner calls it. A vector is *aligned*
// with an axis if each processor keeps the elements of its own share, by their local numbers.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "quartet/local.h"
#include "runtime/support/parts.h"

namespace quartet::distributions {

// Within these limits no arithmetic on shares overflows.
inline constexpr long kLargestIndex = 1L << 40;
inline constexpr long kMostProcessors = 1L << 16;

class Axis {
 public:
  // Each deals out the indices from `lowest` to `highest`. In cyclic(k), processor 0 owns 0 to k - 1.
  static Axis cyclic(long lowest, long highest, int processors, long k);
  static Axis block(long lowest, long highest, int processors);
  // Contiguous shares of about equal weight. There is a weight for each `group` of indices.
  static Axis balanced(long lowest, long highest, std::span<const std::int64_t> weights, long group,
                       int processors);
  static Axis contiguous(detail::Partition partition);

  int processors() const { return static_cast<int>(shares_.size()); }
  const Share& share(int processor) const { return shares_[processor]; }
  int owner(long index) const;
  long lowest() const { return lowest_; }
  detail::Range indices() const { return {lowest_, lowest_ + size()}; }
  // If so, a whole vector is aligned as it stands.
  bool is_contiguous() const { return !is_cyclic_ || processors() == 1; }

  // Where a processor's part starts, when those of an aligned vector lie one behind another.
  long start(int processor) const { return starts_[processor]; }
  long size() const { return starts_.back(); }
  // Where an index then lies, and those of some indices that a processor owns.
  long place(long index) const;
  detail::Range places(int processor, detail::Range indices) const;

 private:
  Axis(std::vector<Share> shares, long lowest, bool is_cyclic);

  std::vector<Share> shares_;
  std::vector<long> starts_;
  long lowest_;
  bool is_cyclic_;
};

}  // namespace quartet::distributions
