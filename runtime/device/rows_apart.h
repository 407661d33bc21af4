// The overlap test for a device, where any two rows may run at the same time.
#pragma once

#include <optional>

#include "runtime/overlap/referee.h"
#include "runtime/plans/job.h"

namespace quartet::detail {

// A hazard that is real, or that cannot be ruled out. `kept` is null unless a plan keeps the results.
std::optional<Hazard> conflict_between_rows(const Job& job, Referee& referee, OverlapMemory* kept);

}  // namespace quartet::detail
