// A loop that the present team shares, as under `omp for`. Each thread arrives with a Loop of its own. The
// primary thread decides and plans; the others lend it their hands.
#pragma once

#include "runtime/threads/crew.h"

namespace quartet::detail {

// Has the primary thread call `lead`, and returns its answer on every thread.
bool attend_meeting(Loop& loop, bool (*lead)(Loop& loop, const Crew& crew));

// Whether the members describe the same loop, over the same arrays. Each may have private ones instead.
bool members_agree(const Meeting& meeting);

// Waits for all members.
void leave_meeting(Loop& loop);

}  // namespace quartet::detail
