// How much work a loop is, and how to cut it into equal parts. *Work* is counted in entries; a row costs as
// much as a few.
#pragma once

#include <memory_resource>
#include <vector>

#include "runtime/loop/loop.h"

namespace quartet::detail {

// What a row costs besides its entries: its bounds, its result, and often a mispredicted branch.
inline constexpr long kRowWork = 4;

long estimate_work(const Loop& loop);

// As many of the available threads as would each have enough to do.
int useful_threads(long work, int available);

// The first row of each part, then the number of rows.
std::pmr::vector<long> partition_rows(const Loop& loop, int parts, std::pmr::memory_resource* memory);

}  // namespace quartet::detail
