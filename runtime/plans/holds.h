// The holds that a thread has open, and the plans that they keep.
#pragma once

#include <memory>

#include "runtime/plans/plan.h"

namespace quartet::detail {

struct Holding {
  std::shared_ptr<Plan> plan;  // null if no hold covers the loop
  Wishes wishes;
};

// Finds or makes the loop's plan in the outermost of this thread's holds that covers it.
Holding find_plan(const Job& job);

// Unless null, it is called with true before the end of a hold checks its matrices, and with false after.
inline void (*around_final_check)(bool begins) = nullptr;

// That of the innermost of this thread's holds which has one.
Target preferred_target();

}  // namespace quartet::detail
