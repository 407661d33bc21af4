#include "runtime/ranks/partition.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/loop/work.h"
#include "runtime/ranks/world.h"

namespace quartet::detail::ranks {
namespace {

constexpr std::size_t kKeptPartitions = 64;
// A rank's first row may lie off its best place by one in this many of its rows, to stay where the vectors
// are. More would balance better, and move vectors more often.
constexpr long kRowsPerStrayRow = 20;

// The latest come last.
std::vector<std::vector<long>>& kept_partitions() {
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

std::vector<long> shifted(std::vector<long> partition, long distance) {
  for (long& first : partition) first += distance;
  return partition;
}

void remember_partition(std::vector<long> partition) {
  std::erase_if(kept_partitions(),
                [&](Partition known) { return spans_about(known, {partition.front(), partition.back()}); });
  if (kept_partitions().size() == kKeptPartitions) kept_partitions().erase(kept_partitions().begin());
  kept_partitions().push_back(std::move(partition));
}

}  // namespace

std::vector<long> partition_for(Range indices) {
  for (auto partition = kept_partitions().rbegin(); partition != kept_partitions().rend(); ++partition) {
    if (spans_about(*partition, indices)) return fitted(*partition, indices);
  }
  std::vector<long> partition = equal_partition(indices, world.size);
  remember_partition(partition);
  return partition;
}

std::vector<long> settle_partition(std::vector<long> best) {
  const Range indices = {best.front(), best.back()};
  const auto is_close = [&](long one, long other) { return is_near(one, other, indices.size()); };
  if (std::vector<long> known = partition_for(indices); std::ranges::equal(known, best, is_close))
    return known;
  remember_partition(best);
  return best;
}

std::vector<long> partition_loop(const Loop& loop, Partition by_index) {
  const auto by_work = [&] {
    const std::pmr::vector<long> partition =
        partition_rows(loop, world.size, std::pmr::new_delete_resource());
    return std::vector<long>(partition.begin(), partition.end());
  };
  if (!follows_indices(loop)) return by_work();
  if (starts_on_last_rank(loop)) {
    const Range indices = {loop.rows.last(), loop.rows.first + 1};
    std::vector<long> partition = by_index.empty() ? partition_for(indices) : fitted(by_index, indices);
    for (long& first : partition) first = indices.end - first;
    std::ranges::reverse(partition);
    return partition;
  }
  const Range indices = {loop.rows.first, loop.rows.end()};
  const bool has_weights = loop.offsets.call != nullptr || loop.lengths.call != nullptr;
  return shifted(!by_index.empty() ? fitted(by_index, indices)
                 : has_weights     ? settle_partition(shifted(by_work(), indices.first))
                                   : partition_for(indices),
                 -indices.first);
}

std::vector<Extent> extents_of(Partition partition, Address array, std::size_t element_bytes) {
  std::vector<Extent> extents;
  for (int rank = 0; rank < part_count(partition); ++rank)
    extents.emplace_back(array + partition[rank] * element_bytes,
                         array + partition[rank + 1] * element_bytes);
  return extents;
}

}  // namespace quartet::detail::ranks
