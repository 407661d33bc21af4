// Under --mpi every rank runs the code outside foralls, so all would write the same file at once.
#pragma once

#include <vector>

#include "compiler/directives/placement.h"
#include "compiler/source/diagnostics.h"

namespace quartet::compiler {

// Gives an error for each write to a file that all ranks are seen to reach, and for each forall that only the
// root would. All ranks run main() and the functions with foralls.
void check_side_effects(const std::vector<const clang::FunctionDecl*>& functions,
                        const std::vector<Placed>& placed, Diagnostics& diagnostics);

}  // namespace quartet::compiler
