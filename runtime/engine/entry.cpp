// The entry points of quartet/description.h that frame a run.
#include <atomic>
#include <new>

#include "quartet/generated.h"
#include "quartet/resident.h"
#include "runtime/engine/adapt.h"
#include "runtime/engine/executor.h"
#include "runtime/engine/original.h"
#include "runtime/engine/workshare.h"
#include "runtime/fusion/group.h"
#include "runtime/plans/holds.h"
#include "runtime/residency/residency.h"
#include "runtime/support/fatal.h"
#include "runtime/threads/scatter.h"

namespace quartet::detail {
namespace {

// What a QuartetRun holds.
struct RunState {
  const Site* site;
  long rows, entries = 0;
  double start_seconds = 0;
  FusionLink link = {};
  Workshare* workshare = nullptr;
  bool is_reported = true;  // of a workshare, only the primary thread's run is
  bool is_skipped = false;
  ReportLine* report_line = nullptr;
};
static_assert(sizeof(RunState) <= sizeof(QuartetRun));

RunState& state_of(QuartetRun* run) { return *std::launder(reinterpret_cast<RunState*>(run)); }

// A loop that runs as written may touch more than its description says.
void bring_everything_home() { OnHost().writes(kAnywhere); }

bool hand_to_executor(const LoopTeam& team, RunRecord& record) {
  const Loop& loop = team.loop();
  if (settings().original != Original::no) return record_original(loop, record), false;
  if (rules_out_kernels(loop.caller.modes))
    record.explain("the rounding mode or traps rule out some kernels");
  return (loop.executor != nullptr ? loop.executor->run : run_on_host)(team, record);
}

bool lead(RunState& state, const LoopTeam& team) {
  RunRecord record;
  bool has_run = false;
  try {
    has_run = (team.members().empty() && run_group(state.link, record, hand_to_executor)) ||
              hand_to_executor(team, record);
  } catch (const std::bad_alloc&) {
    // Nothing is allocated once a row has run.
    record.explain("there was no memory for the dependence test");
  }
  if (!has_run) bring_everything_home();
  record.as_written |= !has_run;
  if (reporting()) state.report_line = &report_run(*state.site, record);
  return has_run;
}

// First lets the statements that wait for the loop run, as one of their foralls may take it along.
bool run_rows(RunState& state, const Loop& loop, int thread) {
  state.link.loop = &loop;
  if (state.link.waiting != nullptr) {
    const double start = report_clock();
    run_postponed(state.link);
    state.start_seconds += report_clock() - start;
    if (state.link.leader != nullptr) return true;
  }
  const simd::MaskedTraps masked(loop.caller.modes);
  if (state.workshare == nullptr) return lead(state, LoopTeam(loop));
  return join(*state.workshare, thread, loop, [&](const LoopTeam& team) { return lead(state, team); });
}

void merge_results(const Loop& loop) {
  for (QuartetPartial* partial : loop.all_partials()) partial->merge(partial);
  merge_scatters(loop);
}

// For a loop that no executor was handed.
RunRecord record_of(const RunState& state) {
  RunRecord record;
  record.rows = state.rows;
  record.entries = state.entries;
  if (state.is_skipped) {
    record.explain("too small to gain, so your own loop runs");
  } else if (const Site* const leader = state.link.leader) {
    record.fused = true;
    record.threads = state.link.threads;
    record.ranks = state.link.ranks;
    record.explain("fused with the loop at ", location(leader->file, leader->line),
                   ", whose line has the time");
  } else {
    record.as_written = state.site->shape == Shape::original || state.rows != 0;
    if (state.rows < 0) record.explain("the number of rows cannot be told beforehand");
  }
  return record;
}

}  // namespace

extern "C" void quartet_begin(QuartetRun* run, Site* site, const QuartetRows* rows) {
  RunState& state = *new (run) RunState{site, rows->count};
  meet_neighbours(state.link, rows->count > 0 && settings().original == Original::no);
  if (settings().original != Original::no) begin_original();
  if (reporting()) state.start_seconds = report_clock();
  if (site->shape == Shape::original || rows->count < 0) bring_everything_home();
}

extern "C" bool quartet_skip(QuartetRun* run, long entries) {
  state_of(run).entries = entries;
  const bool is_asked_for = !settings().format.empty() || settings().original != Original::no;
  static constinit std::atomic_flag has_read_settings;
  if (!is_asked_for && !reporting() && !has_read_settings.test_and_set())
    --std::atomic_ref(quartet_small_loop_watchers);
  return state_of(run).is_skipped = !is_asked_for && !holds_have_preferences();
}

extern "C" bool quartet_run(QuartetRun* run, const QuartetLoop* description, const QuartetThreads* threads) {
  if (description->access_count > kMaxAccesses || description->key.count > kQuartetMaxKeyWords)
    fatal(location(description->site->file, description->site->line) +
          ": too many accesses or words in the key");
  RunState& state = state_of(run);
  state.workshare = threads->workshare;
  state.is_reported = threads->workshare == nullptr || threads->thread_number == 0;
  const Loop loop = adapt_to_caller(*description, *threads);
  if (!run_rows(state, loop, threads->thread_number)) return false;
  if (state.workshare == nullptr || loop.partial_count == 0) {
    merge_results(loop);
  } else {
    take_turn(*state.workshare, threads->thread_number, [&] { merge_results(loop); });
  }
  return true;
}

extern "C" void quartet_end(QuartetRun* run) {
  const RunState& state = state_of(run);
  if (settings().original != Original::no) end_original();
  if (Residency* const residency = Residency::present()) residency->settle();
  if (state.workshare != nullptr) leave(*state.workshare);
  if (!state.is_reported || !reporting()) return;
  ReportLine& line =
      state.report_line != nullptr ? *state.report_line : report_run(*state.site, record_of(state));
  report_seconds(line, report_clock() - state.start_seconds);
}

}  // namespace quartet::detail
