// Where a loop runs. The other executors use threads too: on each rank, or for a run that a device declines.
#pragma once

#include "runtime/support/report.h"
#include "runtime/threads/loop_team.h"

namespace quartet::detail {

// Each of these returns false, with nothing changed, if the loop must run as written.

struct Executor {
  bool (*run)(const LoopTeam& team, RunRecord& record);
};

// First brings home what the loop uses.
bool run_on_host(const LoopTeam& team, RunRecord& record);
// For rows whose data is already there.
bool run_on_threads(const LoopTeam& team, RunRecord& record);

}  // namespace quartet::detail
