// Testing for overlap while computing. Through raw pointers, only a scan of the columns tells whether x meets
// y, and on its own that scan costs a third of a product. So each strip is tested just before its body runs,
// and what later parts overwrite is saved, in case some strip turns out to conflict.
#pragma once

#include <optional>

#include "runtime/dependence/hazards.h"
#include "runtime/threads/in_place.h"

namespace quartet::detail {

// Whether some inspected reads are in doubt, and nothing else, and all that the loop does can be undone.
bool can_speculate(const Loop& loop, bool has_kernel, std::pmr::memory_resource* memory);

struct Speculation {
  std::optional<Hazard> conflict;
  bool has_run;  // after a conflict, partly on one thread and in order; otherwise nothing has changed
};

Speculation speculate(const LoopTeam& team, Partition partition, const InPlaceStrips& strips,
                      std::pmr::memory_resource* memory);

}  // namespace quartet::detail
