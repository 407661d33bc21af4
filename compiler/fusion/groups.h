// Finds the foralls that may share a pass over memory, and postpones each statement of such a group but the
// last (see quartet/postponed.h). All else stays where it is, so it runs before them.
#pragma once

#include <set>

#include "compiler/summary/call_graph.h"
#include "compiler/unit.h"

namespace quartet::compiler {

// Returns the foralls that are in some group. It must come before their own edits, which go inside these.
std::set<const Directive*> group_foralls(const std::vector<const clang::FunctionDecl*>& functions,
                                         const CallGraph& calls, Unit& unit);

}  // namespace quartet::compiler
