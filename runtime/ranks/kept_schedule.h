// Keeps a loop's schedule from run to run, as a plan does a copy. Unlike plans, which each rank keeps or
// drops as it likes, a schedule is used on all ranks or on none.
//
// Ranks vote on whether it still stands. Once they have, it is *confirmed*, and needs no message until
// something happens that all ranks know of: a region begins, or some code writes near the pattern.
#pragma once

#include <memory>
#include <optional>

#include "runtime/plans/fingerprint.h"
#include "runtime/plans/history.h"
#include "runtime/plans/holds.h"
#include "runtime/ranks/schedule.h"

namespace quartet::detail::ranks {

class KeptSchedule {
 public:
  // Counts a run of the loop, which must be able to have a plan. It lives until the next call.
  static KeptSchedule& of(const Loop& loop, const Hints& hints);

  // Null if there is none.
  const std::shared_ptr<Schedule>& schedule() const { return schedule_; }
  bool is_confirmed() const;
  void confirm();

  // `is_foreseen`: a hold or a region says that the loop will run again.
  bool is_wanted(bool is_foreseen) const;
  // `is_whole`: this rank has all of the matrix, and so can see a change in any part of it when the others
  // do.
  void keep(const Loop& loop, std::shared_ptr<Schedule> schedule, bool is_whole);
  // Drops the schedule if what it was made from has changed, as far as this rank can see.
  void check(const Team& team, bool is_held);
  void drop();

  // All ranks know of a split loop's writes, which they may not yet have received.
  static void note_write(Extent written);
  // Makes ranks vote before they next use any schedule.
  static void distrust_all();

 private:
  std::shared_ptr<Schedule> schedule_;
  History history_;
  Idleness idleness_;
  long confirmed_at_ = 0;  // unless 0, an epoch
  std::optional<Fingerprint> pattern_, values_;
  std::vector<Extent> pattern_hulls_;  // of all ranks
  // Where the schedule relies on values that it has fetched once.
  std::vector<Extent> value_hulls_;
  std::vector<std::shared_ptr<const Cover>> value_covers_;
};

}  // namespace quartet::detail::ranks
