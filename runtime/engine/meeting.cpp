#include "runtime/engine/meeting.h"

#include <algorithm>
#include <atomic>
#include <vector>

namespace quartet::detail {

struct Meeting {
  explicit Meeting(int count) : members(count), present(count) {}

  int size() const { return static_cast<int>(members.size()); }

  std::vector<Loop*> members;
  Team::Task task = nullptr;  // null dismisses the helpers
  const void* context = nullptr;
  bool answer = false;
  std::atomic<int> turn = 0;
  std::atomic<int> present;
};

namespace {

// A launcher has no context of its own.
thread_local Meeting* led_meeting = nullptr;

void launch_on_members(int /*threads*/, Team::Task task, const void* context) {
  Meeting& meeting = *led_meeting;
  meeting.task = task;
  meeting.context = context;
  meeting.members[0]->barrier();
  task(context, 0, meeting.size());
  meeting.members[0]->barrier();
}

void help(const Loop& loop) {
  const Meeting& meeting = *loop.meeting;
  for (loop.barrier(); meeting.task != nullptr; loop.barrier()) {
    meeting.task(meeting.context, loop.member, meeting.size());
    loop.barrier();
  }
}

bool same_access(const Access& one, const Access& other) {
  return one.use == Use::reduce ||
         (one.base == other.base && one.last == other.last && one.width == other.width) ||
         // A scalar that steers the loop, such as its bound, may be private; its value is in the rows or the
         // key.
         (one.use == Use::read && one.role == Role::none && one.is(Access::kSteers) &&
          !one.is(Access::kPerColumn));
}

}  // namespace

Meeting* open_meeting(int members) { return new Meeting(members); }

bool attend_meeting(Loop& loop, bool (*lead)(Loop& loop, const Crew& crew)) {
  Meeting& meeting = *loop.meeting;
  meeting.members[loop.member] = &loop;
  loop.barrier();
  if (loop.member != 0) {
    help(loop);
    return meeting.answer;
  }
  Meeting* const outer = std::exchange(led_meeting, &meeting);
  meeting.answer = lead(loop, Crew(meeting.members, Team(meeting.size(), launch_on_members)));
  led_meeting = outer;
  meeting.task = nullptr;
  loop.barrier();
  return meeting.answer;
}

bool members_agree(const Meeting& meeting) {
  const Loop& primary = *meeting.members[0];
  return std::ranges::all_of(meeting.members, [&](const Loop* member) {
    return member->rows.first() == primary.rows.first() && member->rows.count() == primary.rows.count() &&
           member->float_modes == primary.float_modes &&
           std::ranges::equal(std::span(member->key, member->key_words),
                              std::span(primary.key, primary.key_words)) &&
           std::ranges::equal(std::span(member->accesses, member->access_count),
                              std::span(primary.accesses, primary.access_count), same_access);
  });
}

void await_turn(Loop& loop) {
  Meeting& meeting = *loop.meeting;
  const int own_turn = loop.turns_taken++ * meeting.size() + loop.member;
  for (int turn = meeting.turn; turn != own_turn; turn = meeting.turn) meeting.turn.wait(turn);
}

void pass_turn(Loop& loop) {
  ++loop.meeting->turn;
  loop.meeting->turn.notify_all();
}

void leave_meeting(Loop& loop) {
  loop.barrier();
  if (--loop.meeting->present == 0) delete loop.meeting;
}

}  // namespace quartet::detail
