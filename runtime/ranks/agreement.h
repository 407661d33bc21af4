// What ranks compare of a loop's data, to notice that they have diverged.
#pragma once

#include "runtime/ranks/schedule.h"

namespace quartet::detail::ranks {

// Whether no array that overlaps these bytes is spread.
bool is_on_all_ranks(Extent bytes);

// Notes the loop's bounds and scalars in the journal.
void note_description(const Loop& loop);

// Notes what a few rows read through these accesses, as far as all ranks should have it.
void note_samples(const Loop& loop, AccessSet accesses);

// Notes all of its matrix, which must be whole.
void note_matrix(const Loop& loop);

}  // namespace quartet::detail::ranks
