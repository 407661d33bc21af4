// Which rank runs which rows. Loops over about the same indices are partitioned alike, so that each rank
// keeps its part of their vectors from one loop to the next.
#pragma once

#include <limits>
#include <vector>

#include "runtime/loop/loop.h"
#include "runtime/support/parts.h"

namespace quartet::detail::ranks {

// The first index of each rank, then the end: those of the latest range like this one, or else equal shares.
std::vector<long> partition_for(Range indices);
// That of these indices so far, if it is close to the best. Otherwise the best, which then takes its place.
std::vector<long> settle_partition(std::vector<long> best);

// A backward sweep starts on the last rank, so that it finds its matrix and vectors where a forward one has
// them.
inline bool starts_on_last_rank(const Loop& loop) {
  return loop.is_ordered && loop.scatter_count == 0 && loop.rows.step == -1 &&
         loop.rows.end() <= loop.rows.first && loop.rows.first < std::numeric_limits<long>::max();
}
inline bool follows_indices(const Loop& loop) {
  return (loop.rows.step == 1 && loop.rows.first <= loop.rows.end()) || starts_on_last_rank(loop);
}

// The first row of each rank in its turn, then the number of rows. If the loop follows the indices,
// `by_index`, unless empty, says where they must lie, and no array is read.
std::vector<long> partition_loop(const Loop& loop, Partition by_index);

// Each rank's elements of an array.
std::vector<Extent> extents_of(Partition partition, Address array, std::size_t element_bytes);

}  // namespace quartet::detail::ranks
