// The subcommands that have no folder of their own. Each has one operand, and returns the exit status.
#pragma once

#include "compiler/driver/command_line.h"

namespace quartet::tools {

// Writes the translation of a file that is compiled with `flags`.
int translate(const driver::CommandLine& line, const driver::Words& flags);

// Describes a matrix: its shape, its structure and its size in each format.
int inspect(const driver::CommandLine& line, const driver::Words& /*flags*/);
driver::OptionSet inspect_options();

}  // namespace quartet::tools
