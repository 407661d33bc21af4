#include "runtime/engine/workshare.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "runtime/support/race_detector.h"

namespace quartet::detail {

struct Workshare {
  explicit Workshare(int count) : members(count), present(count) {}

  int size() const { return static_cast<int>(members.size()); }

  std::vector<const Loop*> members;
  void (*barrier)() = nullptr;
  Team::Task task = nullptr;  // null dismisses the helpers
  const void* context = nullptr;
  bool answer = false;
  std::atomic<int> turn = 0;
  std::atomic<int> present;
};

namespace {

// A launcher has no context of its own.
thread_local Workshare* led_workshare = nullptr;

void launch_on_members(int /*threads*/, Team::Task task, const void* context) {
  Workshare& workshare = *led_workshare;
  workshare.task = task;
  workshare.context = context;
  workshare.barrier();
  task(context, 0, workshare.size());
  workshare.barrier();
}

void help(const Workshare& workshare, int thread) {
  for (workshare.barrier(); workshare.task != nullptr; workshare.barrier()) {
    workshare.task(workshare.context, thread, workshare.size());
    workshare.barrier();
  }
}

bool same_access(const Access& one, const Access& other) {
  return one.use == Use::reduce ||
         (one.base == other.base && one.last == other.last && one.width == other.width) ||
         // A scalar that controls the loop, such as its bound, may be private; its value is in the rows or
         // the key.
         (one.use == Use::read && one.role == Role::none && one.feeds_control && !one.is_in_source);
}

}  // namespace

extern "C" Workshare* quartet_open_workshare(int threads) { return new Workshare(threads); }

bool join(Workshare& workshare, int thread, const Loop& loop,
          const std::function<bool(const LoopTeam&)>& lead) {
  workshare.members[thread] = &loop;
  if (thread == 0) workshare.barrier = loop.caller.barrier;
  loop.caller.barrier();
  if (thread != 0) {
    help(workshare, thread);
    return workshare.answer;
  }
  Workshare* const outer = std::exchange(led_workshare, &workshare);
  workshare.answer = lead(LoopTeam(workshare.members, Team(workshare.size(), launch_on_members)));
  led_workshare = outer;
  workshare.task = nullptr;
  workshare.barrier();
  return workshare.answer;
}

bool can_share(std::span<const Loop* const> members) {
  const auto key_of = [](const Loop& loop) { return std::span(loop.key.words, loop.key.count); };
  return std::ranges::all_of(members, [&](const Loop* member) {
    const Loop& primary = *members[0];
    return member->scatter_count == 0 &&
           std::ranges::none_of(member->all_partials(), &QuartetPartial::is_last_value) &&
           member->rows.first == primary.rows.first && member->rows.count == primary.rows.count &&
           member->caller.modes == primary.caller.modes &&
           std::ranges::equal(key_of(*member), key_of(primary)) &&
           std::ranges::equal(member->all_accesses(), primary.all_accesses(), same_access);
  });
}

void take_turn(Workshare& workshare, int thread, const std::function<void()>& work) {
  for (int turn = workshare.turn; turn != thread; turn = workshare.turn) workshare.turn.wait(turn);
  note_acquire(&workshare.turn);
  work();
  note_release(&workshare.turn);
  ++workshare.turn;
  workshare.turn.notify_all();
}

void leave(Workshare& workshare) {
  workshare.barrier();
  note_release(&workshare.present);
  if (--workshare.present > 0) return;
  note_acquire(&workshare.present);
  delete &workshare;
}

}  // namespace quartet::detail
