// quartet compare: builds a program's variants, benchmarks them on each matrix, and ranks them.
#pragma once

#include "compiler/compare/options.h"

namespace quartet::compare {

// The operands are C++ sources, if any, and matrices. Returns the exit status.
int compare(const driver::CommandLine& line, const Words& compiler_flags);

}  // namespace quartet::compare
