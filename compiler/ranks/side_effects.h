// Under --mpi every rank runs the code outside foralls, so all would write the same file at once.
#pragma once

#include "compiler/summary/unit.h"

namespace quartet::compiler {

// Gives an error for each write to a file that all ranks are seen to reach, and for each forall that only the
// root would. All ranks run main() and the functions with foralls. Starting MPI is an error anywhere.
void check_side_effects(const Unit& unit, Diagnostics& diagnostics);

}  // namespace quartet::compiler
