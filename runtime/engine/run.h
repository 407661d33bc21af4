// Decides how one run of a forall is carried out, and carries it out.
#pragma once

#include "runtime/overlap/footprint.h"
#include "runtime/support/report.h"
#include "runtime/threads/crew.h"

namespace quartet::detail {

// False, with nothing changed, if the loop must run as written.
bool execute(Loop& loop, const Crew& crew, RunRecord& record);

// Keeps `hull_of(access)` of each access that writes, for plans to hear of when the loop ends.
template <class HullOf>
void remember_hulls(Loop& loop, const HullOf& hull_of) {
  for_each_access(accesses_where(loop, writes), [&](int access) {
    const Extent hull = hull_of(access);
    Address* const slot = loop.written[loop.written_count++];
    slot[0] = hull.begin;
    slot[1] = hull.end;
  });
}

// Before the loop runs, while its walk still tells what it will write. Plans hear of it afterwards.
void remember_writes(Loop& loop, Footprint& footprint, Cuts cuts, const Team& team);

// For a loop that will run as written without execute() having seen it.
void remember_writes(Loop& loop);

}  // namespace quartet::detail
