// Running some of a loop's rows on this rank's threads, and joining the results of all ranks.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/support/report.h"
#include "runtime/threads/loop_team.h"

namespace quartet::detail::ranks {

// The rows must be known not to write what feeds their addresses or control. The record describes the widest
// subloop so far.
void run_subloop(const Loop& subloop, RunRecord& record, bool is_widest);

// A loop's reductions and last values.
class Results {
 public:
  // `pieces` is how many subloops this rank may run.
  Results(const Loop& loop, int pieces);

  static bool can_travel(const Loop& loop);

  // After each subloop. Pieces are numbered in the order of their rows.
  void take(int piece);
  // Each rank's result becomes that of one part, so that all ranks merge the same numbers in the same order:
  // that of the rows.
  void share(bool is_reversed);

 private:
  void summarise(std::byte* summaries) const;
  void adopt(std::span<const std::byte> summaries) const;

  const Loop& loop_;
  std::size_t bytes_ = 0;  // of a summary of each
  std::vector<std::byte> of_pieces_;
};

}  // namespace quartet::detail::ranks
