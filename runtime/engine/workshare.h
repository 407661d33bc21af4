// A loop that the present team shares, as under `omp for`. Each thread arrives with a Loop of its own. The
// primary thread decides and plans, and the others run the tasks that it hands them.
#pragma once

#include <functional>

#include "runtime/threads/loop_team.h"

namespace quartet::detail {

// Has the primary thread call `lead`, and returns its answer on every thread.
bool join(Workshare& workshare, int thread, const Loop& loop,
          const std::function<bool(const LoopTeam&)>& lead);
// Whether the members, if any, describe the same loop over the same arrays. Each may have private ones
// instead.
bool can_share(std::span<const Loop* const> members);
// The threads call `work` one at a time, in order.
void take_turn(Workshare& workshare, int thread, const std::function<void()>& work);
// Waits for all threads.
void leave(Workshare& workshare);

}  // namespace quartet::detail
