// What a loop takes over from the thread that reaches it.
#pragma once

#include "quartet/loop.h"
#include "runtime/simd/float_modes.h"

namespace quartet::detail {

// Notes the thread's floating-point modes and stack in the loop. Under unusual modes it also takes from the
// loop the kernels that would not compute what it does, and gives it a key of its own.
void adapt_to_caller(Loop& loop);

inline simd::FloatModes modes_of(const Loop& loop) { return simd::FloatModes(loop.float_modes); }
inline bool traps(const Loop& loop) { return modes_of(loop).traps(); }
inline bool lost_kernels(const Loop& loop) { return traps(loop) || !modes_of(loop).rounds_to_nearest(); }

}  // namespace quartet::detail
