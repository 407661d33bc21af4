#include "runtime/mesh/row_order.h"

#include <algorithm>
#include <vector>

namespace quartet::detail {
namespace {

// Whether no byte is touched by two rows through these accesses.
bool rows_keep_apart(const Loop& loop, AccessSet accesses) {
  std::vector<Extent> all, own;
  for (long row = 0; row < loop.rows.count(); ++row) {
    own.clear();
    for_each_run(loop, accesses, {row, row + 1}, [&](int /*access*/, Extent run) { own.push_back(run); });
    sort_and_join(own);
    all.insert(all.end(), own.begin(), own.end());
  }
  std::ranges::sort(all, {}, &Extent::begin);
  return std::ranges::adjacent_find(all, [](Extent a, Extent b) { return a.overlaps(b); }) == all.end();
}

void forbid_any_overlap(const Loop& loop, Hazards& hazards) {
  const AccessSet tested =
      accesses_where(loop, [](const Access& access) { return !access.is(Access::kApart); });
  const AccessSet written =
      accesses_where(loop, [](const Access& access) { return access.use == Use::write; });
  for_each_access(tested & written, [&](int write) {
    for_each_access(tested & ~only(write), [&](int other) { hazards.push_back({write, other, true}); });
  });
}

}  // namespace

bool any_order_will_do(const Loop& loop, bool reorders_entries, Referee& referee, Cuts cuts,
                       const Team& team) {
  if (!walk_is_safe(loop)) return false;
  const Hazards hazards = find_hazards(loop, {.parallel = true}, std::pmr::new_delete_resource());
  Hazards strict;
  std::ranges::copy_if(hazards, std::back_inserter(strict), &Hazard::strict);
  if (reorders_entries) forbid_any_overlap(loop, strict);
  if (!referee.passes(std::move(strict), cuts, team)) return false;

  Footprint& footprint = referee.footprint();
  footprint.measure_whole(accesses_of(hazards), cuts, team);
  return std::ranges::all_of(hazards, [&](const Hazard& hazard) {
    return hazard.strict || !footprint.whole(hazard.write).overlaps(footprint.whole(hazard.other)) ||
           rows_keep_apart(loop, only(hazard.write) | only(hazard.other));
  });
}

}  // namespace quartet::detail
