#include "runtime/distributions/axis.h"

#include <algorithm>
#include <numeric>

namespace quartet::distributions {

Axis::Axis(std::vector<Share> shares, bool is_cyclic)
    : shares_(std::move(shares)), starts_{0}, is_cyclic_(is_cyclic) {
  for (const Share& share : shares_) starts_.push_back(starts_.back() + share.count);
}

Axis Axis::cyclic(long lowest, long highest, int processors, long k) {
  // Longer blocks would deal these indices out in the same way.
  const long width = std::min(k, std::max(-lowest, highest + 1));
  const long period = width * processors;
  const long origin = lowest - (lowest % period + period) % period;
  std::vector<Share> shares;
  for (int processor = 0; processor < processors; ++processor) {
    const long first = origin + processor * width;
    const auto owned_below = [&](long index) {
      const long distance = std::max(index - first, 0L);
      return distance / period * width + std::min(distance % period, width);
    };
    shares.push_back(
        {first, width, period, owned_below(lowest), owned_below(highest + 1) - owned_below(lowest)});
  }
  return {std::move(shares), true};
}

Axis Axis::block(long lowest, long highest, int processors) {
  const long width = (highest - lowest + processors) / processors;
  std::vector<long> cuts;
  for (int cut = 0; cut <= processors; ++cut) cuts.push_back(std::min(lowest + cut * width, highest + 1));
  return contiguous(cuts);
}

Axis Axis::balanced(long lowest, std::span<const std::int64_t> weights, int processors) {
  const std::int64_t total = std::reduce(weights.begin(), weights.end());
  std::vector<long> cuts{lowest};
  std::int64_t before = 0;
  long index = 0;
  for (int cut = 1; cut < processors; ++cut) {
    while (index < std::ssize(weights) && before * processors < total * cut) before += weights[index++];
    cuts.push_back(lowest + index);
  }
  cuts.push_back(lowest + std::ssize(weights));
  return contiguous(cuts);
}

Axis Axis::contiguous(std::span<const long> cuts) {
  std::vector<Share> shares;
  for (std::size_t cut = 0; cut + 1 < cuts.size(); ++cut) {
    const long width = cuts[cut + 1] - cuts[cut];
    shares.push_back({cuts[cut], width, cuts.back() - cuts.front() + 1, 0, width});
  }
  return {std::move(shares), false};
}

int Axis::owner(long index) const {
  const Share& front = shares_.front();
  if (is_cyclic_) return static_cast<int>((index - front.first) % front.period / front.width);
  return static_cast<int>(std::ranges::upper_bound(shares_, index, {}, &Share::first) - shares_.begin()) - 1;
}

}  // namespace quartet::distributions
