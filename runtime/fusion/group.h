// A *group* is a loop, its *leader*, and the dense loops that follow it in the same pass over memory. To the
// rest of the runtime it is one loop: the leader's, with the followers' accesses and results joined to its
// own, and a body that takes each few rows through every member in turn.
#pragma once

#include "runtime/fusion/postponed.h"
#include "runtime/support/report.h"
#include "runtime/threads/loop_team.h"

namespace quartet::detail {

// Has `run` run the loop together with as many of its followers as may join it. False, with the program's
// data unchanged, if none may, or if `run` declines the group.
bool run_group(const FusionLink& leader, RunRecord& record, bool (*run)(const LoopTeam&, RunRecord&));

}  // namespace quartet::detail
