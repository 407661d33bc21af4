// What ranks compare of a loop's data, to notice that they have diverged.
#pragma once

#include "runtime/ranks/schedule.h"

namespace quartet::detail::ranks {

// Notes the loop's bounds and scalars in the journal.
void note_description(const Loop& loop);

// Notes what a few rows read through these accesses, as far as all ranks should have it.
void note_samples(const Loop& loop, AccessSet accesses);

// On all ranks together: each compares its own rows of the matrix with the next rank's copy of them.
void compare_matrices(const Loop& loop, Cuts cuts);

}  // namespace quartet::detail::ranks
