// quartet compare: builds a program's variants, races them on each matrix, and ranks them.
#pragma once

#include "compiler/driver/options.h"

namespace quartet::compare {

// The operands are C++ sources, if any, and matrices. Returns the exit status.
int compare(const driver::Settings& settings, const driver::Words& operands,
            const driver::Words& compiler_flags);

}  // namespace quartet::compare
