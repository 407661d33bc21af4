// What the two executables share.
#pragma once

#include "compiler/driver/words.h"

namespace quartet::tools {

// Calls `body` with the arguments, prints what it throws, removes temporary files, and returns the exit
// status.
int run_command(const char* name, int argc, char** argv, int (*body)(const driver::Words&));

}  // namespace quartet::tools
