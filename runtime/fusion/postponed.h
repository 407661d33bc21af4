// Hands postponed statements to the forall that they wait for. Descriptions are thus made last loop first,
// while loops still run, and their results are merged, first loop first.
#pragma once

#include "quartet/loop.h"

namespace quartet::detail {

// As a forall begins: it learns which statements wait for it, and which loop follows it.
void meet_neighbours(Loop& loop);

// Once the loop is described. True if one of their foralls has run this loop too.
bool run_postponed(Loop& loop);

}  // namespace quartet::detail
