// Runs a sweep on the ranks in the order of its rows. Each rank has the old values of its halo beforehand. It
// cuts its rows into *stages*, and after each sends the later ranks the new values that they read.
//
//   rank 0   | 0 | 1 | 2 | 3 |
//   rank 1           | 0 | 1 | 2 | 3 |     if each of its stages reads no further than the next of rank 0
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "runtime/ranks/schedule.h"

namespace quartet::detail::ranks {

// Rows read, through these accesses, what other ranks' rows write through a strided one that has no gaps.
struct Flow {
  Access written;
  AccessSet reads;
};

// All of it acts on all ranks together.
class Pipeline {
 public:
  // More let a rank start sooner, but each has its own messages and its own packed copy.
  static constexpr int kMostStages = 8;

  // The schedule keeps it for as long as the vectors lie alike.
  static Pipeline& of(const Loop& loop, Schedule& schedule, std::span<const Flow> flows);

  // Calls `run_rows(stage, rows)` for the rows from each stage on that need not wait, and that no rank waits
  // for.
  void run(std::span<const Flow> flows, const std::function<void(int stage, Range rows)>& run_rows);

 private:
  struct Stage {
    Range rows;
    int awaited = 0;                  // so many of the earlier ranks' stages must be over
    std::vector<Transfer> transfers;  // of what this stage of every rank writes, by flow
  };

  void plan(const Loop& loop, const Schedule& schedule, const Flow& flow);

  std::uint64_t key_ = 0;
  std::vector<Stage> stages_;
};

}  // namespace quartet::detail::ranks
