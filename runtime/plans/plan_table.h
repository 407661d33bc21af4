// The process's plans, which any thread may borrow, and the budget that they share.
#pragma once

#include <atomic>
#include <memory>

#include "runtime/plans/plan.h"

namespace quartet::detail {

// Whether the translator has described all that the loop's inspector depends on.
inline bool can_have_plan(const Loop& loop) { return loop.key.count > 0 && loop.has_inspector(); }

// Equal for runs that inspect the same addresses in the same way, as long as the pattern there is the same.
Digest key_of(const Loop& loop);
// And of which the same is asked.
Digest key_of(const Loop& loop, const Hints& hints);

// Unlike its address, no other site has it after the site's library is unloaded.
std::uint64_t number_of(Site& site);

struct GiveBack {
  std::atomic<bool>* is_lent;
  void operator()(Plan* /*plan*/) const { is_lent->store(false, std::memory_order_release); }
};
// No other run has the plan meanwhile.
using BorrowedPlan = std::unique_ptr<Plan, GiveBack>;

// Finds or makes the loop's plan. Null, for a reason that is recorded, if it can or should have none.
BorrowedPlan borrow_plan(const Job& job, const Hints& hints);

// Before a plan grows by this much: empties those that seem to be finished with. Returns what is then left of
// the budget.
std::size_t make_room(std::size_t bytes);
// For a plan whose size has changed.
void book_plan_bytes(std::size_t before, std::size_t after);

// Empties the plans that have a copy on the device and are not borrowed. False if there are none.
bool release_device_copies();

// Those that got their contents inside it.
void drop_plans_of_hold(std::uint64_t hold);
// All that are not borrowed, with their histories.
void drop_all_plans();

}  // namespace quartet::detail
