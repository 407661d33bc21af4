// Which pairs of a loop's accesses could make a change of order visible.
#pragma once

#include <memory_resource>
#include <vector>

#include "runtime/overlap/touches.h"

namespace quartet::detail {

// How a run departs from the order of the user's loop.
struct Liberties {
  bool parallel = false;     // parts run at the same time, each in order
  bool reads_ahead = false;  // a kernel reads the matrix and the source before the rows' turn
};

struct Hazard {
  int write, other;
  bool strict;  // any overlap is a conflict; otherwise only one between different parts
};

using Hazards = std::pmr::vector<Hazard>;

// Those that the descriptions of the accesses do not rule out.
Hazards find_hazards(const Loop& loop, Liberties liberties, std::pmr::memory_resource* memory);

AccessSet accesses_of(const Hazards& hazards);

// Whether both accesses are strided alike, so that no closer look will tell more than their descriptions.
bool is_certain(const Loop& loop, const Hazard& hazard);

// False if the loop visibly writes what steers the walk, which could then stray outside the user's arrays.
bool walk_is_safe(const Loop& loop);

}  // namespace quartet::detail
