// Decides how one run of a forall is carried out, and carries it out.
#pragma once

#include "runtime/overlap/footprint.h"
#include "runtime/support/report.h"
#include "runtime/threads/crew.h"

namespace quartet::detail {

// False, with nothing changed, if the loop must run as written.
bool execute(Loop& loop, const Crew& crew, RunRecord& record);

// Before the loop runs, while its walk still tells what it will write. Plans hear of it afterwards.
void remember_writes(Loop& loop, Footprint& footprint, Cuts cuts, const Team& team);

// For a loop that will run as written without execute() having seen it.
void remember_writes(Loop& loop);

}  // namespace quartet::detail
