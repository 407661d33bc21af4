// Which pairs of a loop's accesses could make a change of order visible.
#pragma once

#include <memory_resource>
#include <vector>

#include "runtime/dependence/touches.h"

namespace quartet::detail {

// How a run departs from the order of the user's loop.
struct Reorderings {
  bool parallel = false;         // parts run at the same time, each in order
  bool reads_ahead = false;      // a kernel reads the matrix and the source before the rows' turn
  bool any_row_order = false;    // with `parallel`: each row counts as a part of its own
  bool any_entry_order = false;  // within a row; the translator has checked each array on its own
  bool operator==(const Reorderings&) const = default;
};

struct Hazard {
  int write, other;
  bool strict;  // any overlap is a conflict; otherwise only one between different parts
  bool operator==(const Hazard&) const = default;
};

using Hazards = std::pmr::vector<Hazard>;

// Those that the descriptions of the accesses do not rule out.
Hazards find_hazards(const Loop& loop, Reorderings reorderings, std::pmr::memory_resource* memory);

// Those between the accesses before `boundary` and the rest, which belong to a later loop over as many rows.
// Only a row's meeting its own elements is harmless, even on one thread.
void add_hazards_across(const Loop& loop, int boundary, Hazards& hazards);

// Whether the descriptions show that, after a kernel has read the matrix and the source, no row touches what
// another writes, so that they may run as the lanes of a vector.
bool rows_are_independent(const Loop& loop);

AccessSet accesses_of(std::span<const Hazard> hazards);

// Whether both accesses are strided alike, so that no closer look will tell more than their descriptions.
bool is_certain(const Loop& loop, const Hazard& hazard);

// False if the loop visibly writes what the inspector reads, which could then stray outside the user's
// arrays.
bool can_inspect(const Loop& loop);

}  // namespace quartet::detail
