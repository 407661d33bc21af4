// The work of quartet-c++ and quartet-cc.
#pragma once

#include "compiler/driver/arguments.h"
#include "compiler/driver/options.h"

namespace quartet::driver {

// Runs the host compiler on the user's command line, with translated copies in place of the sources that have
// directives. Returns its exit status.
int compile(const Settings& settings, Language language, const Words& words);

}  // namespace quartet::driver
