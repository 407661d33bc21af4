// quartet translate
#pragma once

#include <string>

#include "compiler/driver/options.h"

namespace quartet::tools {

// Writes the translation of `file`, which is compiled with `flags`, to the settings' output.
void translate(driver::Settings settings, std::string file, const driver::Words& flags);

}  // namespace quartet::tools
