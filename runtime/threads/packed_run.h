// Running a loop from a packed copy, or from the blocks of a mesh. `checker` may be null.
#pragma once

#include "runtime/plans/check.h"
#include "runtime/plans/packed_product.h"
#include "runtime/threads/loop_team.h"

namespace quartet::detail {

// Hands each strip's results to the body.
void run_gather(const LoopTeam& team, const StoredProduct& product, const Checker* checker);

// Combines the results into the target, with no body. False, with nothing changed, if some element's answer
// depends on the order of its terms.
bool run_scatter(const LoopTeam& team, const StoredProduct& product, const Checker* checker);

}  // namespace quartet::detail
