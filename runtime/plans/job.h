#pragma once

#include "runtime/loop/work.h"
#include "runtime/support/parts.h"
#include "runtime/support/report.h"

namespace quartet::detail {

// One run of a loop, as a plan needs to know it.
struct Job {
  const Loop& loop;
  Partition partition;  // for inspecting the user's arrays
  const Team& team;
  long work;  // in entries
  RunRecord& record;
};

}  // namespace quartet::detail
