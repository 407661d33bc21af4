// The memory that an access may touch, as expressions that can be evaluated just before its statement.
#pragma once

#include <string>
#include <vector>

#include "compiler/summary/summary.h"

namespace quartet::compiler {

// kAnywhere is among them if no others are sure to cover it. On ranks they depend on no branch, as only the
// root may take it.
std::vector<std::string> find_touched_extents(const Summary& summary, const Access& access, bool on_ranks);

}  // namespace quartet::compiler
