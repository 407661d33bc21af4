// The executor for threads: sets up, chooses, and carries out a strategy.
#include "runtime/engine/choose.h"
#include "runtime/engine/executor.h"
#include "runtime/engine/futility.h"
#include "runtime/engine/workshare.h"
#include "runtime/mesh/mesh_run.h"
#include "runtime/residency/residency.h"
#include "runtime/threads/dense_product.h"
#include "runtime/threads/packed_run.h"
#include "runtime/threads/speculation.h"
#include "runtime/threads/sweep_run.h"

namespace quartet::detail {
namespace {

using Schedule = Strategy::Schedule;

bool execute_in_place(Run& run, const Strategy& strategy) {
  if (strategy.has_dense_kernel) {
    run_dense_product(run.team, strategy.partition);
  } else {
    const InPlaceStrips strips(run.loop, run.work, strategy.kernel,
                               strategy.kernel ? run.checker() : nullptr);
    if (strategy.schedule == Schedule::parts) {
      strips.run_all(run.team, strategy.partition);
    } else if (const Speculation outcome = speculate(run.team, strategy.partition, strips, run.arena());
               outcome.conflict) {
      explain_conflict(run.loop, *outcome.conflict, run.record);
      return outcome.has_run;
    }
  }
  run.record.threads = run.team.threads();
  return true;
}

bool execute_from_copy(Run& run, const StoredProduct& copy) {
  const LoopTeam team = run.team.at_most(part_count(copy.partition()));
  if (!run.loop.is_scatter()) {
    run_gather(team, copy, run.checker());
  } else if (!run_scatter(team, copy, run.checker())) {
    run.record.explain("a NaN or a zero makes the order of terms matter");
    return false;
  }
  run.record.format = copy.format_name();
  run.record.threads = std::min(team.threads(), part_count(copy.partition()));
  return true;
}

// False, with nothing changed, if what it finds in the vectors rules the strategy out.
bool execute(Run& run, const Strategy& strategy) {
  switch (strategy.schedule) {
    case Schedule::as_written:
      return false;
    case Schedule::in_order:
      run.team.run_in_order(0);
      return true;
    case Schedule::parts:
    case Schedule::speculative:
      return strategy.copy != nullptr ? execute_from_copy(run, *strategy.copy)
                                      : execute_in_place(run, strategy);
    case Schedule::levels:
      run_sweep(run.team, *strategy.sweep, strategy.sweep->copy() != nullptr ? run.checker() : nullptr);
      run.record.format = "levels";
      run.record.threads = strategy.sweep->threads();
      return true;
    case Schedule::mesh:
      if (strategy.copy == nullptr) {
        run.record.threads = run_statements(run.job, run.team, *strategy.layout, run.dependences.footprint());
      } else if (!execute_from_copy(run, *strategy.copy)) {
        return false;
      }
      record_mesh(run.record, run.loop, *strategy.layout);
  }
  return true;
}

// The ranks, and the threads of a team, must agree on whether a loop runs as written.
Futility* futility_of(const LoopTeam& team) {
  const Loop& loop = team.loop();
  const bool decides_alone = loop.executor == nullptr && team.members().empty() && !LoopTeam::is_working();
  return decides_alone && loop.site->shape == Shape::sparse ? &Futility::of(*loop.site) : nullptr;
}

bool is_futile(const Run& run, const Strategy& strategy) {
  const bool keeps_order = strategy.schedule == Schedule::as_written ||
                           (strategy.schedule == Schedule::in_order && run.loop.is_ordered);
  return keeps_order && (!run.plan || run.plan->has_new_pattern()) && run.hints.format == nullptr;
}

}  // namespace

bool run_on_threads(const LoopTeam& team, RunRecord& record) {
  Futility* const futility = futility_of(team);
  if (futility != nullptr && futility->spares(team.loop())) {
    record.rows = team.loop().rows.count;
    record.explain("its rows keep changing, and have had to run in order");
    return false;
  }
  // Inside another loop's body, plans and scratch memory may be in use.
  const bool is_nested = LoopTeam::is_working();
  const double start = report_clock() - record.pack_seconds;
  Run run(is_nested ? team.at_most(1) : team, record, is_nested ? Run::Plans::none : Run::Plans::on_host);
  const Strategy strategy = choose(run);
  if (futility != nullptr) futility->note(run.work, is_futile(run, strategy));
  record.decide_seconds += report_clock() - record.pack_seconds - start;
  return execute(run, strategy) || (strategy.copy != nullptr && execute(run, choose_in_place(run)));
}

bool run_on_host(const LoopTeam& team, RunRecord& record) {
  if (Residency* const residency = Residency::present()) residency->fetch_for(team.loop());
  if (can_share(team.members())) return run_on_threads(team, record);
  record.explain("the threads of the team have private arrays, results or floating-point modes");
  return false;
}

}  // namespace quartet::detail
