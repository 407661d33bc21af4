// Automatic `changed`: for the writes that can be seen inside a hold, and for the end of a local matrix's
// life.
#pragma once

#include "compiler/holds/call_graph.h"
#include "compiler/holds/insertions.h"

namespace quartet::compiler {

void insert_changes(const std::vector<const clang::FunctionDecl*>& functions, const CallGraph& calls,
                    const Tokens& tokens, Insertions& insertions);

}  // namespace quartet::compiler
