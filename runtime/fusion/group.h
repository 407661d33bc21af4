// A *group* is a loop, its *leader*, and the dense loops that follow it in the same pass over memory. To the
// rest of the runtime it is one loop: the leader's, with the followers' accesses and results joined to its
// own, and a body that takes each few rows through every member in turn.
#pragma once

#include "runtime/support/report.h"
#include "runtime/threads/crew.h"

namespace quartet::detail {

// Has `run` run the loop together with as many of its followers as may join it. False, with the loop and the
// program's data unchanged, if none may, or if `run` declines the group.
bool run_group(Loop& leader, const Crew& crew, RunRecord& record, BackEnd run);

// Gives each follower that ran with the leader its line of the report.
void report_followers(const Loop& leader, const RunRecord& record);

}  // namespace quartet::detail
