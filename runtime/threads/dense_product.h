// Running a loop that only multiplies by a dense matrix. A kernel does it all, on the user's own arrays.
#pragma once

#include "runtime/threads/loop_team.h"

namespace quartet::detail {

bool has_dense_kernel(const Loop& loop, long work);

// Nothing that the loop reads may overlap its output, but for an addend that is the output.
void run_dense_product(const LoopTeam& team, Partition partition);

}  // namespace quartet::detail
