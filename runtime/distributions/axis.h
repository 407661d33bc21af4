// One dimension of a distribution: who owns each index, and what the owner calls it. A vector is *aligned*
// with an axis if each processor keeps the elements of its own share, by their local numbers.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "quartet/local.h"

namespace quartet::distributions {

// Within these limits no arithmetic on shares overflows.
inline constexpr long kLargestIndex = 1L << 40;
inline constexpr long kMostProcessors = 1L << 16;

class Axis {
 public:
  // Each deals out the indices from `lowest` to `highest`. In cyclic(k), processor 0 owns 0 to k - 1.
  static Axis cyclic(long lowest, long highest, int processors, long k);
  static Axis block(long lowest, long highest, int processors);
  // Contiguous shares of about equal weight. There is a weight for each index.
  static Axis balanced(long lowest, std::span<const std::int64_t> weights, int processors);
  // Processor p owns the indices from cuts[p] up to cuts[p + 1].
  static Axis contiguous(std::span<const long> cuts);

  int processors() const { return static_cast<int>(shares_.size()); }
  const Share& share(int processor) const { return shares_[processor]; }
  int owner(long index) const;
  // If so, a whole vector is aligned as it stands.
  bool is_contiguous() const { return !is_cyclic_ || processors() == 1; }

  // Where a processor's part starts, when those of an aligned vector lie one behind another.
  long start(int processor) const { return starts_[processor]; }
  long size() const { return starts_.back(); }

 private:
  Axis(std::vector<Share> shares, bool is_cyclic);

  std::vector<Share> shares_;
  std::vector<long> starts_;
  bool is_cyclic_;
};

}  // namespace quartet::distributions
