#include "runtime/plans/holds.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "quartet/generated.h"
#include "runtime/dependence/hazards.h"
#include "runtime/plans/plan_table.h"
#include "runtime/support/thread_state.h"

// One for the settings, unless they have been found to ask for nothing, and one for each hold with a clause.
constinit int quartet_small_loop_watchers = 1;

namespace quartet::detail {
namespace {

// A hold that lists arrays forgets which loops it covers when it has met this many.
constexpr std::size_t kMostKnownLoops = 1 << 16;

// Locked, because a quartet::Hold may end on another thread than the one that opened it.
struct HoldSet {
  std::mutex mutex;
  std::vector<OpenHold*> holds;             // the outermost first
  std::atomic<std::size_t> open_count = 0;  // spares a loop outside any hold the lock
};

struct OwnHolds {
  std::shared_ptr<HoldSet> set = std::make_shared<HoldSet>();
};

constinit std::atomic<std::uint64_t> holds_opened = 0;

}  // namespace

struct OpenHold {
  HoldSite site;
  std::vector<Extent> arrays;
  std::shared_ptr<HoldSet> set;
  std::uint64_t number = ++holds_opened;
  std::unordered_map<Digest, bool, Digest::Hash> inspected_coverage = {};
};

namespace {

bool has_preference(const OpenHold* hold) {
  const HoldSite& site = hold->site;
  return site.format != nullptr || site.distribution.is_given() || site.target != Target::automatic;
}

bool lists(const OpenHold& hold, Extent extent) {
  return std::ranges::any_of(hold.arrays, [&](Extent listed) { return listed.overlaps(extent); });
}

bool lists(const OpenHold& hold, const Loop& loop, const Access& access) {
  return lists(hold, {access.base, access.base + 1}) ||
         (access.kind != Access::Kind::indirect && lists(hold, described_extent(loop, access)));
}

// A listed pointer may point into the middle of an array, whose hull only the inspector knows.
bool lists_within_hulls(const OpenHold& hold, const Job& job, AccessSet matrix) {
  Footprint footprint(job.loop, nullptr, std::pmr::get_default_resource());
  footprint.measure_whole(matrix, job.partition, job.team);
  bool listed = false;
  for_each_access(matrix, [&](int access) { listed = listed || lists(hold, footprint.whole(access)); });
  return listed;
}

bool covers(OpenHold& hold, const Job& job) {
  if (hold.arrays.empty()) return true;
  const Loop& loop = job.loop;
  const AccessSet matrix = accesses_where(loop, in_matrix);
  const auto is_listed = [&](const Access& access) { return access.base != 0 && lists(hold, loop, access); };
  if ((matrix & accesses_where(loop, is_listed)) != 0) return true;
  if (!can_inspect(loop)) return false;
  if (hold.inspected_coverage.size() > kMostKnownLoops) hold.inspected_coverage.clear();
  const auto [known, is_new] = hold.inspected_coverage.try_emplace(key_of(loop), false);
  if (is_new) known->second = lists_within_hulls(hold, job, matrix);
  return known->second;
}

void add_hints_of_holds(const Job& job, Hints& hints) {
  const OwnHolds* const own = ThreadState<OwnHolds>::if_made();
  if (own == nullptr || own->set->open_count == 0) return;
  const std::scoped_lock lock(own->set->mutex);
  for (OpenHold* hold : own->set->holds) {
    if (!covers(*hold, job)) continue;
    if (!hints.is_held()) hints.hold = hold->number;
    if (hold->site.format != nullptr) hints.format = hold->site.format;
    if (hold->site.distribution.is_given()) hints.distribution = hold->site.distribution;
    hints.foreseen_runs = std::max(hints.foreseen_runs, hold->site.foreseen_runs);
  }
}

}  // namespace

OpenHold* open_hold(const HoldSite& site, const Extent* arrays, std::size_t count) {
  check_distribution(site.distribution, site.file, site.line);
  const std::shared_ptr<HoldSet>& set = ThreadState<OwnHolds>::get().set;
  auto hold = std::make_unique<OpenHold>(OpenHold{site, {arrays, arrays + count}, set});
  const std::scoped_lock lock(set->mutex);
  set->holds.push_back(hold.get());
  ++set->open_count;
  if (has_preference(hold.get())) ++std::atomic_ref(quartet_small_loop_watchers);
  return hold.release();
}

void close_hold(OpenHold* hold) {
  const std::unique_ptr<OpenHold> closed(hold);
  drop_plans_of_hold(hold->number);
  const std::scoped_lock lock(hold->set->mutex);
  std::erase(hold->set->holds, hold);
  --hold->set->open_count;
  if (has_preference(hold)) --std::atomic_ref(quartet_small_loop_watchers);
}

void announce_change(const Extent* arrays, std::size_t count) {
  suspect_watches(count > 0 ? std::span(arrays, count) : std::span(&kAnywhere, 1));
}

bool holds_have_preferences() {
  const OwnHolds* const own = ThreadState<OwnHolds>::if_made();
  if (own == nullptr) return false;
  const std::scoped_lock lock(own->set->mutex);
  return std::ranges::any_of(own->set->holds, has_preference);
}

Target preferred_target() {
  const OwnHolds* const own = ThreadState<OwnHolds>::if_made();
  if (own == nullptr) return Target::automatic;
  const std::scoped_lock lock(own->set->mutex);
  Target target = Target::automatic;
  for (const OpenHold* hold : own->set->holds) {
    if (hold->site.target != Target::automatic) target = hold->site.target;
  }
  return target;
}

Hints find_hints(const Job& job) {
  Hints hints;
  if (can_have_plan(job.loop)) {
    if (!settings().format.empty()) hints.format = settings().format.c_str();
    add_hints_of_holds(job, hints);
  }
  if (job.loop.site->format != nullptr) hints.format = job.loop.site->format;
  hints.wants_mesh = job.loop.mesh != nullptr || hints.distribution.is_given();
  return hints;
}

}  // namespace quartet::detail
