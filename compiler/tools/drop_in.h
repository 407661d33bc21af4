// What quartet-c++ and quartet-cc do.
#pragma once

#include "compiler/driver/arguments.h"

namespace quartet::tools {

int drop_in(driver::Language language, const driver::Words& words);

}  // namespace quartet::tools
