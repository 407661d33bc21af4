// Hands postponed statements to the forall that they wait for. Descriptions are thus made last loop first,
// while loops still run, and their results are merged, first loop first.
#pragma once

#include "quartet/postponed.h"
#include "runtime/loop/loop.h"

namespace quartet::detail {

// A forall's place among those that may share a pass.
struct FusionLink {
  const WaitingStatement* waiting = nullptr;
  FusionLink* follower = nullptr;
  const Loop* loop = nullptr;  // once it is described
  // If an earlier loop has run it: which, and on how many threads and ranks.
  const Site* leader = nullptr;
  int threads = 1, ranks = 1;
};

// As a forall begins: it learns which statements wait for it, and which loop follows it.
void meet_neighbours(FusionLink& link, bool may_run);
// Once the loop is described, if some wait. One of their foralls may run this loop too.
void run_postponed(FusionLink& link);

}  // namespace quartet::detail
