#include "runtime/distributions/axis.h"

#include <algorithm>
#include <numeric>

namespace quartet::distributions {

namespace {

// With those that it skips.
long owned_below(const Share& share, long index) {
  const long distance = std::max(index - share.first, 0L);
  return distance / share.period * share.width + std::min(distance % share.period, share.width);
}

}  // namespace

Axis::Axis(std::vector<Share> shares, long lowest, bool is_cyclic)
    : shares_(std::move(shares)), starts_{0}, lowest_(lowest), is_cyclic_(is_cyclic) {
  for (const Share& share : shares_) starts_.push_back(starts_.back() + share.count);
}

Axis Axis::cyclic(long lowest, long highest, int processors, long k) {
  // Longer blocks would deal these indices out in the same way.
  const long width = std::min(k, std::max(-lowest, highest + 1));
  const long period = width * processors;
  const long origin = lowest - (lowest % period + period) % period;
  std::vector<Share> shares;
  for (int processor = 0; processor < processors; ++processor) {
    Share& share = shares.emplace_back(Share{origin + processor * width, width, period});
    share.skipped = owned_below(share, lowest);
    share.count = owned_below(share, highest + 1) - share.skipped;
  }
  return {std::move(shares), lowest, true};
}

Axis Axis::block(long lowest, long highest, int processors) {
  const long width = (highest - lowest + processors) / processors;
  std::vector<long> partition;
  for (int k = 0; k <= processors; ++k) partition.push_back(std::min(lowest + k * width, highest + 1));
  return contiguous(partition);
}

Axis Axis::balanced(long lowest, long highest, std::span<const std::int64_t> weights, long group,
                    int processors) {
  const std::int64_t total = std::reduce(weights.begin(), weights.end());
  std::vector<long> partition{lowest};
  std::int64_t before = 0;
  long next = 0;
  for (int k = 1; k < processors; ++k) {
    while (next < std::ssize(weights) && before * processors < total * k) before += weights[next++];
    partition.push_back(std::min(lowest + next * group, highest + 1));
  }
  partition.push_back(highest + 1);
  return contiguous(partition);
}

Axis Axis::contiguous(detail::Partition partition) {
  std::vector<Share> shares;
  for (int part = 0; part < detail::part_count(partition); ++part) {
    const long width = detail::rows_of(partition, part).size();
    shares.push_back({partition[part], width, partition.back() - partition.front() + 1, 0, width});
  }
  return {std::move(shares), partition.front(), false};
}

long Axis::place(long index) const {
  const int processor = owner(index);
  return start(processor) + share(processor).g2l(index);
}

detail::Range Axis::places(int processor, detail::Range indices) const {
  if (indices.size() == 0) return {};
  const long shift = start(processor) - share(processor).skipped;
  return {shift + owned_below(share(processor), indices.first),
          shift + owned_below(share(processor), indices.end)};
}

int Axis::owner(long index) const {
  const Share& front = shares_.front();
  if (is_cyclic_) return static_cast<int>((index - front.first) % front.period / front.width);
  return static_cast<int>(std::ranges::upper_bound(shares_, index, {}, &Share::first) - shares_.begin()) - 1;
}

}  // namespace quartet::distributions
