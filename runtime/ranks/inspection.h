// Finds a loop's schedule, and whether its rows may be split. Addresses differ from rank to rank, so whatever
// could depend on them is put to all ranks first. In a region, a loop whose arrays are as before needs no
// message.
#pragma once

#include <memory>

#include "runtime/ranks/schedule.h"
#include "runtime/ranks/writes.h"
#include "runtime/support/report.h"

namespace quartet::detail::ranks {

struct Inspection {
  // Null, for a reason that is recorded, if the loop cannot be split.
  std::shared_ptr<Schedule> schedule;
  bool is_held = false;
  bool is_kept = false;  // the schedule is, for later runs
  Writes writes;
  std::vector<Flow> flows;     // if there are any, the ranks must keep their order
  bool rows_may_meet = false;  // within a rank, so that they must keep their order
};

// On all ranks together. There must be a region, but `stays` only if it outlasts the loop.
Inspection inspect(const Loop& loop, bool stays, RunRecord& record);

}  // namespace quartet::detail::ranks
