// Chooses how a forall runs on the device, and launches its kernels.
#pragma once

#include "runtime/support/report.h"
#include "runtime/threads/loop_team.h"

namespace quartet::detail {

// The caller holds the device's turn. Throws Unserved, with nothing changed.
void run_on_open_device(const LoopTeam& team, RunRecord& record);

}  // namespace quartet::detail
