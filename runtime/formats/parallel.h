// Sharing the work of packing among a team.
#pragma once

#include <cstdint>
#include <exception>
#include <vector>

#include "quartet/team.h"

namespace quartet::formats {

// Team::for_each for work that may throw. The exception reaches the caller once all threads are done.
template <class Work>
void try_each(const Team& team, std::int64_t items, const Work& work) {
  std::vector<std::exception_ptr> failures(items);
  team.for_each(items, [&](std::int64_t item) {
    try {
      work(item);
    } catch (...) {
      failures[item] = std::current_exception();
    }
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

// Cuts [0, size) into equal shares and calls `work(share, begin, end)` for each.
template <class Work>
void for_each_share(const Team& team, std::int64_t shares, std::int64_t size, const Work& work) {
  try_each(team, shares,
           [&](std::int64_t share) { work(share, size * share / shares, size * (share + 1) / shares); });
}

}  // namespace quartet::formats
