#pragma once

#include "quartet/loop.h"

namespace quartet::detail {

// Puts the vectorised instantiation of the body in place of the ordinary one, if the rows are independent and
// the instruction set allows it.
void widen_body(Loop& loop);

inline bool is_wide(const Loop& loop) {
  return loop.wide != nullptr &&
         (loop.consecutive.kernel == loop.wide || loop.consecutive.in_place == loop.wide);
}

}  // namespace quartet::detail
