// Regions: the loops during which vectors may stay spread over ranks, or on a device.
#pragma once

#include <vector>

#include "compiler/summary/call_graph.h"
#include "compiler/unit.h"

namespace quartet::compiler {

// Makes a region of each outermost loop that runs foralls, and has the statements in it fetch what they use.
void insert_regions(const std::vector<const clang::FunctionDecl*>& functions,
                    const std::vector<Placed>& placed, const CallGraph& calls, Unit& unit);

}  // namespace quartet::compiler
