#include "runtime/ranks/cuts.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/loop/work.h"
#include "runtime/ranks/world.h"

namespace quartet::detail::ranks {
namespace {

constexpr std::size_t kKeptCuts = 64;
// A cut may lie off its best place by one in this many of a rank's rows, to stay where the vectors are. More
// would balance better, and move vectors more often.
constexpr long kRowsPerStrayRow = 20;

// The latest come last.
std::vector<std::vector<long>>& kept_partition() {
  static auto* const instance = new std::vector<std::vector<long>>;
  return *instance;
}

bool is_near(long one, long other, long indices) {
  return std::labs(one - other) <= indices / world.size / kRowsPerStrayRow;
}

bool spans_about(Partition partition, Range indices) {
  return is_near(partition.front(), indices.first, indices.size()) &&
         is_near(partition.back(), indices.end, indices.size());
}

std::vector<long> fitted(Partition partition, Range indices) {
  std::vector<long> within;
  for (const long cut : partition) within.push_back(std::clamp(cut, indices.first, indices.end));
  within.front() = indices.first;
  within.back() = indices.end;
  return within;
}

std::vector<long> shifted(std::vector<long> partition, long distance) {
  for (long& cut : partition) cut += distance;
  return partition;
}

}  // namespace

std::vector<long> cuts_for(Range indices) {
  for (auto partition = kept_partition().rbegin(); partition != kept_partition().rend(); ++partition) {
    if (spans_about(*partition, indices)) return fitted(*partition, indices);
  }
  std::vector<long> partition;
  for (int rank = 0; rank <= world.size; ++rank)
    partition.push_back(indices.first + share_of(indices.size(), rank, world.size).first);
  remember_partition(partition);
  return partition;
}

void remember_partition(std::vector<long> partition) {
  std::erase_if(kept_partition(),
                [&](Partition known) { return spans_about(known, {partition.front(), partition.back()}); });
  if (kept_partition().size() == kKeptCuts) kept_partition().erase(kept_partition().begin());
  kept_partition().push_back(std::move(partition));
}

std::vector<long> cut_loop(const Loop& loop, Partition by_index) {
  const auto by_work = [&] {
    const std::pmr::vector<long> partition =
        partition_rows(loop, world.size, std::pmr::new_delete_resource());
    return std::vector<long>(partition.begin(), partition.end());
  };
  const Range indices = {loop.rows.first, loop.rows.end()};
  if (loop.rows.step != 1 || indices.first > indices.end) return by_work();
  std::vector<long> partition = by_index.empty() ? cuts_for(indices) : fitted(by_index, indices);
  if (by_index.empty() && (loop.offsets.call != nullptr || loop.lengths.call != nullptr)) {
    const std::vector<long> best = shifted(by_work(), indices.first);
    const auto is_close = [&](long one, long other) { return is_near(one, other, indices.size()); };
    if (!std::ranges::equal(partition, best, is_close)) remember_partition(partition = best);
  }
  return shifted(std::move(partition), -indices.first);
}

std::vector<Extent> extents_of(Partition partition, Address array, std::size_t element_bytes) {
  std::vector<Extent> extents;
  for (int rank = 0; rank < part_count(partition); ++rank)
    extents.emplace_back(array + partition[rank] * element_bytes,
                         array + partition[rank + 1] * element_bytes);
  return extents;
}

}  // namespace quartet::detail::ranks
