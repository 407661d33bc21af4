// quartet inspect: a matrix's shape, structure and size in each format.
#pragma once

#include <string>

#include "compiler/driver/options.h"

namespace quartet::tools {

// Prints the description of a file or generator, and returns the exit status. Throws if it cannot be loaded.
int inspect(const driver::Settings& settings, const std::string& matrix);

}  // namespace quartet::tools
