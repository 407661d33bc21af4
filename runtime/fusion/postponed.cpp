#include "runtime/fusion/postponed.h"

#include <utility>

namespace quartet::detail {
namespace {

// For the next forall that this thread begins.
struct Neighbours {
  const WaitingStatement* waiting = nullptr;
  FusionLink* follower = nullptr;
};

thread_local Neighbours next;

void catch_up(const WaitingStatement& statement, FusionLink* follower) {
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

void meet_neighbours(FusionLink& link, bool may_run) {
  link.waiting = std::exchange(next.waiting, nullptr);
  link.follower = std::exchange(next.follower, nullptr);
  if (link.waiting != nullptr && !may_run) catch_up(*std::exchange(link.waiting, nullptr), nullptr);
}

void run_postponed(FusionLink& link) { catch_up(*std::exchange(link.waiting, nullptr), &link); }

}  // namespace quartet::detail
