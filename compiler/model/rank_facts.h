// What ranks must know of a loop besides its footprint.
#pragma once

#include "compiler/model/steps.h"

namespace quartet::compiler {

// Whether another rank may have written what this read finds.
bool may_be_remote(const Access& read);

// Whether every row could touch the address, so that a formula for it names only elements that exist.
bool exists_in_every_row(const Analysis& analysis, const Access& access);

// The pointer p for which a read by the source of a gather is p[column], or null.
Term base_at_column(const Analysis& analysis, const Access& read);

// For an array that has just been made of this access. `owner` is its container, or null.
ArrayOnRanks describe_for_ranks(const Analysis& analysis, const Access& access, const Array& array,
                                Term owner);
// For another access that the array stands for.
void add_to(Array& array, const ArrayOnRanks& more, Terms& terms);

}  // namespace quartet::compiler
