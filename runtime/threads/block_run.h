// Running a loop that only multiplies by a dense block. A kernel does it all, on the user's own arrays.
#pragma once

#include "runtime/threads/crew.h"

namespace quartet::detail {

bool has_block_kernel(const Loop& loop, long work);

// Nothing that the loop reads may overlap its output, but for an addend that is the output.
void run_block_product(const Crew& crew, Cuts cuts);

}  // namespace quartet::detail
