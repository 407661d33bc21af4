#include "runtime/fusion/postponed.h"

#include <utility>

#include "quartet/postponed.h"
#include "runtime/support/report.h"

namespace quartet::detail {
namespace {

// For the next forall that this thread begins.
struct Neighbours {
  const WaitingStatement* waiting = nullptr;
  Loop* follower = nullptr;
};

thread_local Neighbours next;

void catch_up(const WaitingStatement& statement, Loop* follower) {
  next = {statement.earlier, follower};
  statement.run(statement);
  // The first statement of a group need not reach its forall.
  next = {};
}

}  // namespace

void postpone(WaitingStatement& statement) { statement.earlier = std::exchange(next.waiting, &statement); }

void end_postponement(const WaitingStatement& statement) {
  if (next.waiting == &statement) catch_up(statement, nullptr);
}

void meet_neighbours(Loop& loop) {
  loop.waiting = std::exchange(next.waiting, nullptr);
  loop.follower = std::exchange(next.follower, nullptr);
  if (loop.waiting == nullptr) return;
  const bool runs_as_written = loop.rows.count() <= 0 || settings().original != Original::no;
  if (runs_as_written) catch_up(*std::exchange(loop.waiting, nullptr), nullptr);
}

bool run_postponed(Loop& loop) {
  if (loop.waiting == nullptr) return false;
  const double start = reporting() ? report_clock() : 0;
  catch_up(*std::exchange(loop.waiting, nullptr), &loop);
  if (reporting()) loop.start_seconds += report_clock() - start;
  return loop.is_fused;
}

}  // namespace quartet::detail
