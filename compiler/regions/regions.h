// Regions: the loops during which vectors may stay spread over ranks, or on a device.
#pragma once

#include "compiler/holds/insertions.h"
#include "compiler/regions/host_needs.h"

namespace quartet::compiler {

// Makes a region of each outermost loop that runs foralls, and has the statements in it fetch what they use.
void insert_regions(const clang::FunctionDecl& function, const CallGraph& calls, const HostNeedsFinder& needs,
                    const Tokens& tokens, Insertions& insertions);

}  // namespace quartet::compiler
