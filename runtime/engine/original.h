// QUARTET_ORIGINAL: every loop runs as written, so that `quartet compare` can time it, count its work and see
// how far rounding moves the program's output.
#pragma once

#include "runtime/loop/loop.h"
#include "runtime/support/report.h"

namespace quartet::detail {

// These two bracket a forall on each thread that reaches it.
void begin_original();
void end_original();

// Stands in for running the loop.
void record_original(const Loop& loop, RunRecord& record);

}  // namespace quartet::detail
