#include "runtime/engine/run.h"

#include <algorithm>

#include "runtime/residency/residency.h"

namespace quartet::detail {
namespace {

std::pmr::vector<long> all_in_first_part(const Loop& loop, int parts, std::pmr::memory_resource* memory) {
  std::pmr::vector<long> partition(parts + 1, loop.rows.count, memory);
  partition.front() = 0;
  return partition;
}

// Asking the kernel about a large matrix's pages takes longer than a GPU's product. A region sees every write
// to an array, so it can vouch for the matrix as it does for the vectors.
bool is_untouched(const Plan& plan) {
  Placements* const placements = device_placements();
  if (placements == nullptr || settings().check) return false;
  bool is_vouched_for = true;
  plan.for_each_cover([&](const Cover& cover) {
    if (cover.size() == 0) return;
    is_vouched_for &= cover.size() == cover.hull().bytes();
    placements->remembered(cover.hull(), address_of(&plan), [&] { return is_vouched_for = false; });
  });
  return is_vouched_for;
}

}  // namespace

Run::Run(const LoopTeam& available, RunRecord& run_record, Plans plans)
    : loop(available.loop()),
      record(run_record),
      work(estimate_work(loop)),
      team(available.at_most(useful_threads(work, available.threads()))),
      partition_(all_in_first_part(loop, team.threads(), &arena_)),
      job{loop, partition_, team, work, record},
      hints(plans == Plans::none ? Hints() : find_hints(job)),
      plan(plans == Plans::none ? nullptr : borrow_plan(job, hints)),
      site_plan(begin_plan(plans == Plans::on_device)),
      dependences(loop, team, work, site_plan != nullptr ? &site_plan->dependences : nullptr,
                  plan ? &plan->last_conflict(*loop.site) : nullptr, &arena_) {
  if (!reporting()) return;
  record.rows = loop.rows.count;
  record.entries = estimate_entries(loop);
}

// Also partitions the rows. That reads their bounds here and there, so a plan remembers the result.
Plan::SitePlan* Run::begin_plan(bool on_device) {
  const auto has_fingerprint = [&] { return plan && plan->has_fingerprint(); };
  const bool had_fingerprint = has_fingerprint();
  if (on_device) bring_matrix_home(had_fingerprint);
  if (plan) plan->begin_run(job, hints, on_device && had_fingerprint && is_untouched(*plan));
  if (on_device && had_fingerprint && !has_fingerprint()) bring_matrix_home(false);

  const bool is_known = has_fingerprint() && !plan->of_site(*loop.site).partition.empty();
  if (!is_known && is_parallel()) {
    // A sweep whose rows are known to conflict will not run by parts.
    const bool is_weighed = !loop.is_ordered || !plan || !plan->last_conflict(*loop.site).is_proven;
    std::ranges::copy(partition_rows(loop, team.threads(), &arena_, is_weighed), partition_.begin());
  }
  Plan::SitePlan* const own = plan ? plan->for_site(job, on_device) : nullptr;
  if (is_known) {
    std::ranges::copy(own->partition, partition_.begin());
  } else if (own != nullptr) {
    own->partition.assign(partition_.begin(), partition_.end());
  }
  return own;
}

// The plan reads the host's bytes, and a loop on the device may have written them.
void Run::bring_matrix_home(bool is_known) const {
  Placements* const placements = device_placements();
  if (placements == nullptr) return;
  if (is_known)
    return plan->for_each_cover([&](const Cover& cover) { placements->bring_home(cover.hull()); });
  for (const Access& access : loop.all_accesses())
    if (is_read_ahead(access)) placements->bring_home(described_extent(loop, access));
}

const Checker* Run::checker() {
  if (!settings().check || loop.has_opaque_calls || !can_inspect(loop)) return nullptr;
  if (!checker_) checker_.emplace(loop, job.partition, team);
  return &*checker_;
}

}  // namespace quartet::detail
