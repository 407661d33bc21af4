// Dealing ranges of rows to threads.
#pragma once

#include <span>

#include "quartet/team.h"

namespace quartet::detail {

// The first row of each part, then the number of rows.
using Cuts = std::span<const long>;

inline int part_count(Cuts cuts) { return static_cast<int>(cuts.size()) - 1; }

struct Range {
  long first = 0, end = 0;

  long size() const { return end - first; }
};

inline Range rows_of(Cuts cuts, int part) { return {cuts[part], cuts[part + 1]}; }

// One of `count` nearly equal, consecutive shares of [0, items). The first share has the first item.
inline Range share_of(long items, long share, long count) {
  const auto start = [&](long k) { return items / count * k + (k < items % count ? k : items % count); };
  return {start(share), start(share + 1)};
}

// Calls `work(range)` on one share of [0, items) for each thread.
template <class Work>
void for_each_share(const Team& team, long items, const Work& work) {
  team.run([&](int processor, int count) { work(share_of(items, processor, count)); });
}

}  // namespace quartet::detail
