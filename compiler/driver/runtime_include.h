// Adds `#include <quartet/forall.h>` to a unit's edits.
//
// It goes behind the user's own includes, so that macros such as _GNU_SOURCE and _GLIBCXX_DEBUG have had
// their effect; at file scope; and in no conditional that the host compiler could skip while it reads the
// edit. The user's macros are put aside while it is read.
#pragma once

namespace quartet::driver {

struct Unit;

void include_runtime(Unit& unit);

}  // namespace quartet::driver
