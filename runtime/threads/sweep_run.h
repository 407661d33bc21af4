#pragma once

#include "runtime/plans/sweep.h"
#include "runtime/threads/crew.h"

namespace quartet::detail {

// Runs the rows by their dependence levels. Each thread of the sweep counts as a part. `checker` may be null.
void run_sweep(const Crew& crew, const Sweep& sweep, const Checker* checker);

}  // namespace quartet::detail
