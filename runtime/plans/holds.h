// The holds that a thread has open, and what they ask of its loops.
#pragma once

#include <cstdint>

#include "quartet/hold.h"
#include "runtime/plans/choice.h"
#include "runtime/plans/job.h"

namespace quartet::detail {

// What the holds around a loop, its clauses and the environment ask of it.
struct Hints {
  const char* format = nullptr;  // null for auto
  long foreseen_runs = 0;
  Distribution distribution;  // that a hold prefers
  bool wants_mesh = false;    // by that, or by a clause or option
  std::uint64_t hold = 0;     // the number of the outermost that covers the loop; 0 for none

  // Null for auto, and for a format that keeps no copy.
  const formats::Format* packed_format() const {
    const formats::Format* const asked = format != nullptr ? formats::find_format(format) : nullptr;
    return asked != nullptr && asked->keeps_copy() ? asked : nullptr;
  }
  bool wants_no_copy() const { return format != nullptr && packed_format() == nullptr; }
  bool is_held() const { return hold != 0; }
};

Hints find_hints(const Job& job);

// Whether any of this thread's holds has a clause.
bool holds_have_preferences();

// That of the innermost of this thread's holds which has one.
Target preferred_target();

}  // namespace quartet::detail
