// Turns a run into a strategy. Choosing may inspect and pack, and changes none of the program's data.
#pragma once

#include "runtime/engine/run.h"

namespace quartet::detail {

// The best that the dependence test permits.
Strategy choose(Run& run);
// The best of those that use only the user's arrays.
Strategy choose_in_place(Run& run);

// Says in the record why the loop runs as written.
void explain_conflict(const Loop& loop, const Hazard& hazard, RunRecord& record);

}  // namespace quartet::detail
