// The overlap test for a mesh, whose processors run rows, and the entries of a row, out of order.
#pragma once

#include "runtime/overlap/referee.h"

namespace quartet::detail {

// True if no order of the rows would show. With `reorders_entries`, also none of a row's entries, given that
// the translator has cleared each array on its own.
bool any_order_will_do(const Loop& loop, bool reorders_entries, Referee& referee, Cuts cuts,
                       const Team& team);

}  // namespace quartet::detail
