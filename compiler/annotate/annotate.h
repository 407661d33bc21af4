// quartet annotate: finds the loops that would gain from a forall, and inserts the directives.
#pragma once

#include "compiler/driver/command_line.h"

namespace quartet::annotate {

int annotate(const driver::CommandLine& line, const driver::Words& compiler_flags);
driver::OptionSet annotate_options();

}  // namespace quartet::annotate
