// The memory that a statement may touch, as expressions that can be evaluated just before it.
#pragma once

#include <string>
#include <vector>

#include "compiler/summary/summary.h"

namespace quartet::compiler {

// Every byte that a read or a write may touch. On ranks the extents depend on no branch, as only the root may
// take it.
std::vector<std::string> find_touched_extents(const Summary& summary, const Access& access, bool on_ranks);

}  // namespace quartet::compiler
