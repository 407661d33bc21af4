// Decides how one run of a forall is carried out, and carries it out.
#pragma once

#include "runtime/support/report.h"
#include "runtime/threads/crew.h"

namespace quartet::detail {

// False, with nothing changed, if the loop must run as written.
bool execute(Loop& loop, const Crew& crew, RunRecord& record);

}  // namespace quartet::detail
