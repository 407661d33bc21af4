// Scatters on several threads: the first part writes to the user's array, and each other part to a private
// copy of the stretch that it touches.
#pragma once

#include "runtime/dependence/footprint.h"

namespace quartet::detail {

// Gives each Scatter of the loop its buffers. False, and none, if they would cost more than the threads gain.
bool provide_scatter_buffers(const Loop& loop, Footprint& footprint, Partition partition, const Team& team,
                             long work);

// The same for this many parts, each of which may touch whatever any row does.
bool provide_whole_scatter_buffers(const Loop& loop, Footprint& footprint, Partition partition,
                                   const Team& team, int parts, long work);

// Before a part runs, by the thread that will run it.
void clear_scatter_buffers(const Loop& loop, int part);

// Adds the buffers, if there are any, to the arrays, and takes them away.
void merge_scatters(const Loop& loop);

}  // namespace quartet::detail
