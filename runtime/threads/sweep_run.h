#pragma once

#include "runtime/plans/sweep.h"
#include "runtime/threads/loop_team.h"

namespace quartet::detail {

// Runs the rows by their dependence levels. Each thread of the sweep counts as a part. `checker` may be null.
void run_sweep(const LoopTeam& team, const Sweep& sweep, const Checker* checker);

}  // namespace quartet::detail
