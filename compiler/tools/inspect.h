// quartet inspect: a matrix's shape, structure and size in each format.
#pragma once

#include <string>

namespace quartet::tools {

// Prints the description of a file or generator, and returns the exit status. Throws if it cannot be loaded.
int inspect(const std::string& matrix, bool json);

}  // namespace quartet::tools
