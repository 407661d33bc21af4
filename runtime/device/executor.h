// Decides whether a run of a forall goes to the device, and says so where the host takes it over.
#pragma once

#include <string>

#include "runtime/engine/executor.h"

namespace quartet::detail {

bool asks_for_device(const Loop& loop);

// False, with nothing changed, if the host must run the loop. If it asked for the device, the record says
// why.
bool run_on_device(const LoopTeam& team, RunRecord& record);

// Warns if the loop asks for a GPU: once for each reason, however many loops and runs that holds for.
void warn_of_host(const Loop& loop, const std::string& reason);

}  // namespace quartet::detail
