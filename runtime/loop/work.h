// How much work a loop is, and how to cut it into equal parts.
#pragma once

#include <memory_resource>
#include <vector>

#include "runtime/loop/loop.h"

namespace quartet::detail {

inline constexpr long kRowWork = kQuartetRowWork;

long estimate_work(const Loop& loop);
// Exact for compressed rows, and otherwise from a few rows. 0 if nothing tells.
long estimate_entries(const Loop& loop);

// As many of the available threads as would each have enough to do.
int useful_threads(long work, int available);

// The first row of each part, then the number of rows. Unless they are weighed, all rows count alike.
std::pmr::vector<long> partition_rows(const Loop& loop, int parts, std::pmr::memory_resource* memory,
                                      bool is_weighed = true);

}  // namespace quartet::detail
