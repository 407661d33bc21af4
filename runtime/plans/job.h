#pragma once

#include "quartet/loop.h"
#include "runtime/support/parts.h"
#include "runtime/support/report.h"

namespace quartet::detail {

// What a row costs besides its entries: its bounds, its result, and often a mispredicted branch.
inline constexpr long kRowWork = 4;

// One run of a loop, as a plan needs to know it.
struct Job {
  const Loop& loop;
  Cuts cuts;  // for walking the user's arrays
  const Team& team;
  long work;  // in entries
  RunRecord& record;
};

}  // namespace quartet::detail
