#include "runtime/ranks/cuts.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/ranks/world.h"
#include "runtime/threads/partition.h"

namespace quartet::detail::ranks {
namespace {

constexpr std::size_t kKeptCuts = 64;
// A cut may lie off its best place by one in this many of a rank's rows, to stay where the vectors are. More
// would balance better, and move vectors more often.
constexpr long kRowsPerStrayRow = 20;

// The latest come last.
std::vector<std::vector<long>>& kept_cuts() {
  static auto* const instance = new std::vector<std::vector<long>>;
  return *instance;
}

bool is_near(long one, long other, long indices) {
  return std::labs(one - other) <= indices / world.size / kRowsPerStrayRow;
}

bool spans_about(Cuts cuts, Range indices) {
  return is_near(cuts.front(), indices.first, indices.size()) &&
         is_near(cuts.back(), indices.end, indices.size());
}

std::vector<long> fitted(Cuts cuts, Range indices) {
  std::vector<long> within;
  for (const long cut : cuts) within.push_back(std::clamp(cut, indices.first, indices.end));
  within.front() = indices.first;
  within.back() = indices.end;
  return within;
}

std::vector<long> shifted(std::vector<long> cuts, long distance) {
  for (long& cut : cuts) cut += distance;
  return cuts;
}

}  // namespace

std::vector<long> cuts_for(Range indices) {
  for (auto cuts = kept_cuts().rbegin(); cuts != kept_cuts().rend(); ++cuts) {
    if (spans_about(*cuts, indices)) return fitted(*cuts, indices);
  }
  std::vector<long> cuts;
  for (int rank = 0; rank <= world.size; ++rank)
    cuts.push_back(indices.first + share_of(indices.size(), rank, world.size).first);
  remember_cuts(cuts);
  return cuts;
}

void remember_cuts(std::vector<long> cuts) {
  std::erase_if(kept_cuts(), [&](Cuts known) { return spans_about(known, {cuts.front(), cuts.back()}); });
  if (kept_cuts().size() == kKeptCuts) kept_cuts().erase(kept_cuts().begin());
  kept_cuts().push_back(std::move(cuts));
}

std::vector<long> cut_loop(const Loop& loop, Cuts by_index) {
  const auto by_work = [&] {
    const std::pmr::vector<long> cuts = cut_rows(loop, world.size, std::pmr::new_delete_resource());
    return std::vector<long>(cuts.begin(), cuts.end());
  };
  const Range indices = {loop.rows.first(), loop.rows.end()};
  if (loop.rows.step() != 1 || indices.first > indices.end) return by_work();
  std::vector<long> cuts = by_index.empty() ? cuts_for(indices) : fitted(by_index, indices);
  if (by_index.empty() && (loop.offsets.call != nullptr || loop.lengths.call != nullptr)) {
    const std::vector<long> best = shifted(by_work(), indices.first);
    const auto is_close = [&](long one, long other) { return is_near(one, other, indices.size()); };
    if (!std::ranges::equal(cuts, best, is_close)) remember_cuts(cuts = best);
  }
  return shifted(std::move(cuts), -indices.first);
}

std::vector<Extent> extents_of(Cuts cuts, Address array, std::size_t element_bytes) {
  std::vector<Extent> extents;
  for (int rank = 0; rank < part_count(cuts); ++rank)
    extents.emplace_back(array + cuts[rank] * element_bytes, array + cuts[rank + 1] * element_bytes);
  return extents;
}

}  // namespace quartet::detail::ranks
