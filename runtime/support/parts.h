// Dealing ranges of rows, and other work, to threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <span>
#include <vector>

#include "quartet/team.h"

namespace quartet::detail {

// The first row of each part, then the number of rows.
using Partition = std::span<const long>;

inline int part_count(Partition partition) { return static_cast<int>(partition.size()) - 1; }

struct Range {
  long first = 0, end = 0;

  long size() const { return end - first; }
};

inline Range rows_of(Partition partition, int part) { return {partition[part], partition[part + 1]}; }

// One of `count` nearly equal, consecutive shares of [0, items). The first share has the first item.
inline Range share_of(long items, long share, long count) {
  const auto start = [&](long k) { return items / count * k + (k < items % count ? k : items % count); };
  return {start(share), start(share + 1)};
}

inline std::vector<long> equal_partition(Range all, int parts) {
  std::vector<long> partition;
  for (int part = 0; part <= parts; ++part)
    partition.push_back(all.first + share_of(all.size(), part, parts).first);
  return partition;
}

// With its first and last parts shortened or lengthened to cover just these.
inline std::vector<long> fitted(Partition partition, Range all) {
  std::vector<long> within;
  for (const long first : partition) within.push_back(std::clamp(first, all.first, all.end));
  within.front() = all.first;
  within.back() = all.end;
  return within;
}

struct NumberedRange : Range {
  long number = 0;
};

}  // namespace quartet::detail

namespace quartet {

// Calls `work(item)` for each item in [0, items). Thread k starts with item k, whose data it may have in its
// cache, and then takes the next that is left. Unlike Team::for_each, it lets the work throw: items not yet
// begun are dropped, and the caller gets the exception.
template <class Work>
void try_each(const Team& team, std::int64_t items, const Work& work) {
  std::atomic<std::int64_t> taken_later = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  team.run([&](int processor, int count) {
    try {
      for (std::int64_t item = processor; item < items && !failed;
           item = count < items ? count + taken_later++ : items)
        work(item);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

// Calls `work(NumberedRange)` on each of team.threads() equal shares of [0, items), as try_each does.
template <class Work>
void for_each_share(const Team& team, long items, const Work& work) {
  try_each(team, team.threads(), [&](long share) {
    work(detail::NumberedRange{detail::share_of(items, share, team.threads()), share});
  });
}

}  // namespace quartet
