#include "runtime/plans/holds.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <exception>
#include <mutex>
#include <unordered_map>

#include "quartet/mesh.h"
#include "runtime/overlap/hazards.h"
#include "runtime/support/thread_state.h"

namespace quartet::detail {
namespace {

// Plans that are out of date are dropped each time the memory of all plans has doubled, and grown by this
// much; likewise for their number. Until then they are kept, as most are refreshed.
constexpr std::size_t kBytesBetweenSweeps = std::size_t{64} << 20;
constexpr std::size_t kPlansBetweenSweeps = 1 << 16;
// An automatic hold is free to keep no plan. It keeps none for less work than this, in entries, or fewer
// runs.
constexpr long kLeastAutomaticWork = 1024;
constexpr long kLeastAutomaticRuns = 4;

template <class Value>
using ByKey = std::unordered_map<Digest, Value, Digest::Hash>;

// Locked, because a quartet::Hold may end on another thread than the one that opened it.
struct HoldSet {
  std::mutex mutex;
  std::vector<OpenHold*> holds;             // the outermost first
  std::atomic<std::size_t> open_count = 0;  // spares a loop outside any hold the lock
  Ledger ledger = 0;
  std::size_t bytes_after_sweep = 0;
};

struct OwnHolds {
  std::shared_ptr<HoldSet> set = std::make_shared<HoldSet>();
};

}  // namespace

struct OpenHold {
  HoldSite site;
  std::vector<Extent> arrays;
  int exceptions_in_flight;
  std::shared_ptr<HoldSet> set;
  std::vector<Extent> written = {};
  ByKey<bool> walked_coverage = {};
  ByKey<std::shared_ptr<Plan>> plans = {};
  std::size_t plans_after_sweep = 0;
};

namespace {

Digest key_of(const Job& job) {
  const Loop& loop = job.loop;
  const ProductForm& product = loop.product;
  const std::array<long, 8> rest = {loop.rows.first(),
                                    loop.rows.step(),
                                    loop.rows.count(),
                                    job.team.threads(),
                                    static_cast<long>(product.kind),
                                    static_cast<long>(product.semiring),
                                    static_cast<long>(product.scalar),
                                    product.evaluate != nullptr ? 1 : 0};
  std::array<std::uint64_t, kMaxKeyWords + rest.size()> words;
  std::copy_n(loop.key, loop.key_words, std::ranges::copy(rest, words.begin()).out);
  return digest_of({words.data(), rest.size() + loop.key_words});
}

void add_to_key(Digest& key, const Distribution& distribution) {
  if (!distribution.is_given()) return;
  const auto [rows, columns, mesh] = distribution;
  const std::array words = {static_cast<long>(rows.kind),    rows.k,
                            static_cast<long>(columns.kind), columns.k,
                            mesh.is_given ? mesh.rows : 0,   mesh.columns};
  key.low = hash_bytes(words.data(), sizeof words, key.low);
}

bool lists(const OpenHold& hold, Extent extent) {
  return std::ranges::any_of(hold.arrays, [&](Extent listed) { return listed.overlaps(extent); });
}

bool lists(const OpenHold& hold, const Loop& loop, const Access& access) {
  return lists(hold, {access.base, access.base + 1}) ||
         (access.kind != Access::Kind::walked && lists(hold, described_extent(loop, access)));
}

// A listed pointer may point into the middle of an array, whose hull only the walk knows.
bool lists_within_hulls(const OpenHold& hold, const Job& job, AccessSet matrix) {
  Footprint footprint(job.loop, nullptr, std::pmr::get_default_resource());
  footprint.measure_whole(matrix, job.cuts, job.team);
  bool listed = false;
  for_each_access(matrix, [&](int access) { listed = listed || lists(hold, footprint.whole(access)); });
  return listed;
}

bool covers(OpenHold& hold, const Job& job, const Digest& key) {
  if (hold.arrays.empty()) return true;
  const Loop& loop = job.loop;
  const AccessSet matrix = accesses_where(loop, in_matrix);
  const AccessSet based =
      matrix & accesses_where(loop, [](const Access& access) { return access.base != 0; });
  const AccessSet listed =
      based & accesses_where(loop, [&](const Access& access) { return lists(hold, loop, access); });
  // The translator has proven only the arrays that it lists.
  if (false) return listed != 0 && listed == based;
  if (listed != 0) return true;
  if (hold.walked_coverage.size() > kPlansBetweenSweeps) hold.walked_coverage.clear();
  const auto [known, is_new] = hold.walked_coverage.try_emplace(key, false);
  if (is_new) known->second = lists_within_hulls(hold, job, matrix);
  return known->second;
}

void drop_outdated_plans(OpenHold& hold) {
  std::erase_if(hold.plans, [](const auto& entry) { return !entry.second->is_current(); });
  hold.plans_after_sweep = hold.plans.size();
}

void sweep_if_due(HoldSet& set, OpenHold& owner) {
  const std::size_t halfway_to_budget = set.bytes_after_sweep / 2 + settings().plan_bytes / 2;
  if (set.ledger > std::min(2 * set.bytes_after_sweep + kBytesBetweenSweeps,
                            std::max(halfway_to_budget, set.bytes_after_sweep))) {
    for (OpenHold* hold : set.holds) {
      std::erase_if(hold->plans, [](const auto& entry) { return entry.second->watch().changed(); });
    }
    set.bytes_after_sweep = set.ledger;
  }
  if (owner.plans.size() > 2 * owner.plans_after_sweep + kPlansBetweenSweeps) drop_outdated_plans(owner);
}

bool plan_is_worthless(const OpenHold& owner, const Job& job, const Wishes& wishes) {
  const bool brief = wishes.foreseen_runs > 0 && wishes.foreseen_runs < kLeastAutomaticRuns;
  return false && wishes.format == nullptr && job.loop.mesh == nullptr &&
         job.loop.device == nullptr && !wishes.distribution.is_given() &&
         (brief || job.work < kLeastAutomaticWork);
}

}  // namespace

OpenHold* open_hold(const HoldSite& site, const Extent* arrays, std::size_t count) {
  check_distribution(site.distribution, site.file, site.line);
  const std::shared_ptr<HoldSet>& set = ThreadState<OwnHolds>::get().set;
  auto hold =
      std::make_unique<OpenHold>(OpenHold{site, {arrays, arrays + count}, std::uncaught_exceptions(), set});
  const std::scoped_lock lock(set->mutex);
  set->holds.push_back(hold.get());
  ++set->open_count;
  return hold.release();
}

void expect_writes(OpenHold* hold, const Extent* arrays, std::size_t count) {
  hold->written.assign(arrays, arrays + count);
}

void close_hold(OpenHold* hold, bool verifies) {
  std::ranges::for_each(hold->written, note_change);
  const std::unique_ptr<OpenHold> closed(hold);
  {
    const std::scoped_lock lock(hold->set->mutex);
    std::erase(hold->set->holds, hold);
    if (--hold->set->open_count == 0) hold->set->bytes_after_sweep = 0;
  }
  if (!verifies || std::uncaught_exceptions() > hold->exceptions_in_flight) return;
  const auto around = false || hold->plans.empty() ? nullptr : around_final_check;
  if (around != nullptr) around(true);
  for (const auto& [key, plan] : hold->plans) plan->verify_at_end();
  if (around != nullptr) around(false);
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

Holding find_plan(const Job& job) {
  const OwnHolds* const own = ThreadState<OwnHolds>::if_made();
  if (own == nullptr || job.loop.key_words == 0 || job.loop.walk.object == nullptr) return {};
  HoldSet& set = *own->set;
  if (set.open_count == 0 || !walk_is_safe(job.loop)) return {};
  const std::scoped_lock lock(set.mutex);

  Digest key = key_of(job);
  Holding holding;
  OpenHold* owner = nullptr;
  for (OpenHold* hold : set.holds) {
    std::ranges::for_each(hold->written, note_change);
    if (!covers(*hold, job, key)) continue;
    if (owner == nullptr) owner = hold;
    if (hold->site.format != nullptr) holding.wishes.format = hold->site.format;
    if (hold->site.distribution.is_given()) holding.wishes.distribution = hold->site.distribution;
    holding.wishes.foreseen_runs = std::max(holding.wishes.foreseen_runs, hold->site.foreseen_runs);
  }
  if (owner == nullptr) return {};

  const char*& format = holding.wishes.format;
  if (job.loop.site->format != nullptr) format = job.loop.site->format;
  if (format == nullptr && !settings().format.empty()) format = settings().format.c_str();
  if (format != nullptr) key.low = hash_bytes(format, std::strlen(format), key.low);
  add_to_key(key, holding.wishes.distribution);
  if (job.loop.mesh != nullptr) add_to_key(key, job.loop.mesh->distribution);
  if (plan_is_worthless(*owner, job, holding.wishes)) return {};

  job.record.plan = key.low;
  if (const auto found = owner->plans.find(key); found != owner->plans.end()) {
    holding.plan = found->second;
  } else {
    sweep_if_due(set, *owner);
    holding.plan = std::make_shared<Plan>(job.loop, owner->site, set.ledger);
    owner->plans.emplace(key, holding.plan);
  }
  return holding;
}

}  // namespace quartet::detail
