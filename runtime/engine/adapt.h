#pragma once

#include "runtime/loop/loop.h"

namespace quartet::detail {

// The loop as the calling thread can run it. Under unusual floating-point modes it lacks the kernels that
// would not compute what it does, and has a key of its own. Its body is the vectorised one where that is
// safe.
Loop adapt_to_caller(const QuartetLoop& description, const QuartetThreads& threads);

inline bool rules_out_kernels(simd::FloatModes modes) { return modes.traps() || !modes.rounds_to_nearest(); }

}  // namespace quartet::detail
